#include <cmath>

#include "model/saved/readers.h"

namespace opgauge {
namespace {

using Json = const JsonView&;

int64_t micros(Json json) {
  if (std::abs(json.number()) > 9e15) json.refuse("no time is that long");
  return std::llround(json.number() * 1000);
}

ProfileSource read_source(Json json) {
  return {json["path"].text(), json["format"].text(), json["vendor"].text(),
          json.texts_at("files")};
}

Caveat read_caveat(Json json) {
  return {json["severity"].one_of<Caveat::Severity>(Caveat::kSeverityNames),
          json["kind"].text(),
          json["message"].text(),
          json.text_at("file"),
          json.integer_at("count"),
          json.texts_at("places")};
}

std::optional<Breakdown> breakdown_in(Json holder) {
  if (!holder.has("breakdown")) return std::nullopt;
  const auto time = [json = holder["breakdown"]](const char* key) { return micros(json[key]); };
  return Breakdown{time("span_us"),
                   time("compute_us"),
                   time("communication_exposed_us"),
                   time("communication_hidden_us"),
                   time("copies_us"),
                   time("copies_hidden_us"),
                   time("idle_us")};
}

std::string label_in(Json json) { return json[json.has("label") ? "label" : "name"].text(); }

OperatorTotal read_operator(Json json) {
  return {json["name"].text(),     label_in(json),           json["kind"].text(),
          json["count"].integer(), micros(json["total_us"]), json.flag_at("suspect")};
}

ShapeTotal read_shape(Json json) {
  return {
      read_operator(json),      json.text_at("shapes"),          json.text_at("types"),
      json.number_at("tflops"), json.number_at("bandwidth_gbs"), json.number_at("roofline_share"),
      json.text_at("roof")};
}

GapSummary read_gap(Json json) {
  return {micros(json["start_us"]), micros(json["duration_us"]), json["cause"].text(),
          json["before"].text()};
}

StepSummary read_step(Json json) {
  return {json["id"].integer(), json["executions"].integer(), micros(json["total_us"]),
          breakdown_in(json)};
}

DeviceSummary read_device(Json json) {
  DeviceSummary device{
      .label = json["label"].text(),
      .file = json["file"].text(),
      .id = json.has("id") ? json["id"].integer() : -1,
      .rank = json.has("rank") ? std::optional(json["rank"].integer()) : std::nullopt,
      .chip = json.text_at("chip"),
      .roofline = json.text_at("roofline"),
      .executions = json["executions"].integer(),
      .total = micros(json["total_us"]),
      .compute_total = micros(json["compute_total_us"]),
      .linked = json.integer_at("linked_executions"),
      .breakdown = breakdown_in(json),
      .longest_gaps = json.list_at("longest_gaps", read_gap),
      .steps = json.list_at("steps", read_step),
      .communication_total = micros(json["communication_total_us"]),
      .peer_wait = micros(json["peer_wait_us"]),
      .peer_wait_method = json.text_at("peer_wait_method"),
      .straggling = json.text_at("straggler_reason"),
  };
  for (const auto& [cause, time] : json.members_at("idle_by_cause_us"))
    device.idle_by_cause[cause] = micros(time);
  for (const auto& [name, value] : json.members_at("aggregates"))
    device.aggregates[name] = value.is_null() ? std::nullopt : std::optional(value.number());
  return device;
}

Finding::Operator read_culprit(Json json) {
  Finding::Operator one{read_operator(json), micros(json["recoverable_us"]), json.text_at("shapes"),
                        json.integer_at("described_count"), json.text_at("evidence")};
  for (const auto& [name, value] : json.members_at("values"))
    one.values[name] = value.is_null() ? NAN : value.number();
  return one;
}

Finding read_finding(Json json) {
  if (json["operators"].items().empty()) json.refuse("it has no operators");
  return {json["rule"].text(),
          json["title"].text(),
          json.text_at("estimate"),
          json.text_at("advice"),
          micros(json["recoverable_us"]),
          json.integer_at("executions"),
          json.integer_at("cannot_tell"),
          json.list_at("operators", read_culprit),
          json.integer_at("operator_count"),
          json.texts_at("devices"),
          json.texts_at("qualifications"),
          json.text_at("command")};
}

std::vector<RuleOutcome> outcomes_in(Json json) {
  std::vector<RuleOutcome> outcomes;
  for (size_t kind = 0; kind < RuleOutcome::kKindKeys.size(); ++kind) {
    for (Json one : json.items_at(RuleOutcome::kKindKeys[kind])) {
      outcomes.push_back({one["rule"].text(), static_cast<RuleOutcome::Kind>(kind),
                          one.text_at("collect") + one.text_at("reason")});
    }
  }
  return outcomes;
}

std::vector<ConditionTotal> conditions_in(Json json) {
  std::map<std::string, int64_t> evaluable;
  for (const auto& [id, count] : json.members_at("conditions_evaluable"))
    evaluable[id] = count.integer();
  std::vector<ConditionTotal> conditions;
  for (const auto& [id, matches] : json.members_at("conditions"))
    conditions.push_back({id, true, matches.integer(), evaluable[id]});
  for (const auto& [id, holds] : json.members_at("device_conditions")) {
    const bool is_known = !holds.is_null();
    conditions.push_back({id, false, is_known && holds.flag() ? 1 : 0, is_known ? 1 : 0});
  }
  return conditions;
}

Tracks read_tracks(Json json) {
  Tracks tracks;
  tracks.labels = json.list_at("labels", [](Json one) {
    return Tracks::Label{one["name"].text(), one["work"].one_of<Tracks::Work>(Tracks::kWorkNames)};
  });
  const auto read_slice = [&](Json one) {
    const std::vector<JsonView> parts = one.exactly(4);
    return Tracks::Slice{parts[0].integer(0), parts[1].integer(0),
                         static_cast<uint32_t>(parts[2].integer(0, std::ssize(tracks.labels) - 1)),
                         static_cast<uint32_t>(parts[3].integer(1, UINT32_MAX))};
  };
  tracks.tracks = json.list_at("tracks", [&](Json one) {
    return Tracks::Track{one["name"].text(), one.list_at("slices_ns", read_slice)};
  });
  tracks.tracks_left_out = json.integer_at("tracks_left_out");
  return tracks;
}

Change read_change(Json json) {
  const Change::Side before{json["before_count"].number(), json["before_us"].number() * 1000};
  const Change::Side after{json["after_count"].number(), json["after_us"].number() * 1000};
  return {json["name"].text(),   label_in(json), json.text_at("shapes"), before, after,
          json["verdict"].text()};
}

}  // namespace

Analysis read_analysis(const JsonView& json) {
  Analysis analysis{
      .source = read_source(json["source"]),
      .executions = json["executions"].integer(),
      .total = micros(json["total_us"]),
      .caveats = json.list_at("trust", read_caveat),
      .breakdown = breakdown_in(json),
      .devices = json.list_at("devices", read_device),
      .operators = json.list_at("operators", read_operator),
      .copies = json.list_at("copies", read_operator),
      .host_operators = json.list_at("host_operators", read_operator),
      .callers = json.list_at("framework_operators", read_operator),
      .shapes = json.list_at("shapes", read_shape),
      .conditions = conditions_in(json),
      .findings = json.list_at("findings", read_finding),
      .other_rules = outcomes_in(json),
  };
  if (analysis.devices.empty() && (analysis.executions != 0 || analysis.breakdown))
    json.refuse("'devices' is empty");
  if (const auto timeline = json.find("timeline")) analysis.tracks = read_tracks(*timeline);
  return analysis;
}

Diff read_diff(const JsonView& json) {
  Diff diff{read_source(json["before"]),
            read_source(json["after"]),
            json["matched_by"].text(),
            json.text_at("scale"),
            read_change(json["total"]),
            json.list_at("breakdown", read_change),
            json.list_at("operators", read_change),
            json.list_at("shapes", read_change),
            json.list_at("trust", read_caveat)};
  if (const auto gate = json.find("gate")) {
    diff.slowdown_allowed = (*gate)["allowed_percent"].number() / 100;
    diff.gate_failures = gate->texts_at("failures");
  }
  return diff;
}

}  // namespace opgauge
