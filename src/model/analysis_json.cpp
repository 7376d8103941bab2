#include "model/analysis_json.h"

#include <nlohmann/json.hpp>

#include "model/json.h"
#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

template <typename Number>
double micros(Number nanoseconds) {
  return static_cast<double>(nanoseconds) / 1000;
}

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename Item, typename Convert>
Json list_of(const std::vector<Item>& items, const Convert& convert) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json source_json(const ProfileSource& source) {
  return {{"path", source.path},
          {"format", source.format},
          {"vendor", source.vendor},
          {"files", source.files}};
}

Json caveat_json(const Caveat& caveat) {
  return {{"severity", Caveat::kSeverityNames[static_cast<size_t>(caveat.severity)]},
          {"kind", caveat.kind},
          {"message", caveat.message},
          {"file", caveat.file},
          {"count", caveat.count},
          {"places", caveat.places}};
}

Json breakdown_json(const std::optional<Breakdown>& parts) {
  if (!parts) return {};
  return {{"span_us", micros(parts->span)},
          {"compute_us", micros(parts->compute)},
          {"communication_exposed_us", micros(parts->communication_exposed)},
          {"communication_hidden_us", micros(parts->communication_hidden)},
          {"copies_us", micros(parts->copies)},
          {"copies_hidden_us", micros(parts->copies_hidden)},
          {"idle_us", micros(parts->idle)}};
}

Json operator_json(const OperatorTotal& one) {
  Json json{{"name", one.name},
            {"count", one.count},
            {"total_us", micros(one.total)},
            {"kind", one.kind}};
  if (one.label != one.name) json["label"] = one.label;
  if (one.is_suspect) json["suspect"] = true;
  return json;
}

Json shape_json(const ShapeTotal& shape) {
  Json json = operator_json(shape.of);
  json["shapes"] = shape.shapes;
  json["types"] = shape.types;
  json["tflops"] = or_null(shape.tflops);
  json["bandwidth_gbs"] = or_null(shape.bandwidth_gbs);
  json["roofline_share"] = or_null(shape.roofline_share);
  json["roof"] = shape.roof;
  return json;
}

Json device_json(const DeviceSummary& device) {
  Json json{{"label", device.label},
            {"file", device.file},
            {"id", device.id >= 0 ? Json(device.id) : Json()},
            {"rank", or_null(device.rank)},
            {"chip", device.chip},
            {"roofline", device.roofline},
            {"executions", device.executions},
            {"linked_executions", device.linked},
            {"total_us", micros(device.total)},
            {"compute_total_us", micros(device.compute_total)},
            {"communication_total_us", micros(device.communication_total)},
            {"peer_wait_us", micros(device.peer_wait)},
            {"peer_wait_method", device.peer_wait_method},
            {"straggler", !device.straggling.empty()},
            {"breakdown", breakdown_json(device.breakdown)}};
  if (!device.straggling.empty()) json["straggler_reason"] = device.straggling;
  json["idle_by_cause_us"] = Json::object();
  for (const auto& [cause, time] : device.idle_by_cause)
    json["idle_by_cause_us"][cause] = micros(time);
  json["longest_gaps"] = list_of(device.longest_gaps, [](const GapSummary& gap) {
    return Json{{"start_us", micros(gap.start)},
                {"duration_us", micros(gap.duration)},
                {"cause", gap.cause},
                {"before", gap.before}};
  });
  json["steps"] = list_of(device.steps, [](const StepSummary& step) {
    return Json{{"id", step.id},
                {"executions", step.executions},
                {"total_us", micros(step.total)},
                {"breakdown", breakdown_json(step.breakdown)}};
  });
  for (const auto& [name, value] : device.aggregates) json["aggregates"][name] = or_null(value);
  return json;
}

Json finding_json(const Finding& finding) {
  const Finding::Operator& first = finding.operators[0];
  return {{"rule", finding.rule},
          {"title", finding.title},
          {"advice", finding.advice},
          {"command", finding.command.empty() ? Json() : Json(finding.command)},
          {"recoverable_us", micros(finding.recoverable)},
          {"estimate", finding.estimate},
          {"evidence", first.of.label + " " + first.evidence},
          {"executions", finding.executions},
          {"cannot_tell", finding.cannot_tell},
          {"qualifications", finding.qualifications},
          {"devices", finding.devices},
          {"operator_count", finding.operator_count},
          {"operators", list_of(finding.operators, [](const Finding::Operator& one) {
             Json json = operator_json(one.of);
             json["recoverable_us"] = micros(one.recoverable);
             json["shapes"] = one.shapes;
             json["described_count"] = one.described;
             json["evidence"] = one.evidence;
             json["values"] = one.values;
             return json;
           })}};
}

void add_rule_outcomes(const Analysis& analysis, Json& json) {
  for (const char* key : RuleOutcome::kKindKeys) json[key] = Json::array();
  for (const RuleOutcome& outcome : analysis.other_rules) {
    Json entry{{"rule", outcome.rule}};
    if (!outcome.reason.empty())
      entry[outcome.kind == RuleOutcome::Kind::kCannotTell ? "collect" : "reason"] = outcome.reason;
    json[RuleOutcome::kKindKeys[static_cast<size_t>(outcome.kind)]].push_back(entry);
  }
}

Json tracks_json(const Tracks& tracks) {
  const auto label_json = [](const Tracks::Label& label) {
    return Json{{"name", label.name},
                {"work", Tracks::kWorkNames[static_cast<size_t>(label.work)]}};
  };
  const auto slice_json = [](const Tracks::Slice& slice) {
    return Json{slice.start, slice.duration, slice.label, slice.count};
  };
  return {{"labels", list_of(tracks.labels, label_json)},
          {"tracks_left_out", tracks.tracks_left_out},
          {"tracks", list_of(tracks.tracks, [&](const Tracks::Track& track) {
             return Json{{"name", track.name}, {"slices_ns", list_of(track.slices, slice_json)}};
           })}};
}

Json change_json(const Change& change) {
  Json json{
      {"name", change.name},
      {"verdict", change.verdict},
      {"before_us", micros(change.before.time)},
      {"after_us", micros(change.after.time)},
      {"change_us", micros(change.difference())},
      {"ratio", change.before.time > 0 ? Json(change.after.time / change.before.time) : Json()},
      {"before_count", change.before.count},
      {"after_count", change.after.count}};
  if (change.label != change.name) json["label"] = change.label;
  if (!change.shapes.empty()) json["shapes"] = change.shapes;
  return json;
}

}  // namespace

std::string to_json(const Analysis& analysis) {
  int64_t skipped = 0;
  for (const Caveat& caveat : analysis.caveats)
    skipped += caveat.kind == "skipped-records" ? caveat.count : 0;
  Json json{{"schema", "opgauge.analyze/1"},
            {"source", source_json(analysis.source)},
            {"executions", analysis.executions},
            {"total_us", micros(analysis.total)},
            {"skipped_records", skipped}};
  json["trust"] = list_of(analysis.caveats, caveat_json);
  json["breakdown"] = breakdown_json(analysis.breakdown);
  json["findings"] = list_of(analysis.findings, finding_json);
  add_rule_outcomes(analysis, json);
  json["devices"] = list_of(analysis.devices, device_json);
  json["operators"] = list_of(analysis.operators, operator_json);
  json["copies"] = list_of(analysis.copies, operator_json);
  json["framework_operators"] = list_of(analysis.callers, operator_json);
  json["host_operators"] = list_of(analysis.host_operators, operator_json);
  json["shapes"] = list_of(analysis.shapes, shape_json);
  for (const char* key : {"conditions", "conditions_evaluable", "device_conditions"})
    json[key] = Json::object();
  for (const ConditionTotal& condition : analysis.conditions) {
    if (condition.is_per_operator) {
      json["conditions"][condition.id] = condition.matches;
      json["conditions_evaluable"][condition.id] = condition.evaluable;
    } else {
      json["device_conditions"][condition.id] =
          condition.evaluable > 0 ? Json(condition.matches > 0) : Json();
    }
  }
  if (analysis.tracks) json["timeline"] = tracks_json(*analysis.tracks);
  return as_document(json);
}

std::string to_json(const Tracks& tracks) { return as_json_line(tracks_json(tracks)); }

std::string to_json(const Diff& diff) {
  Json json{{"schema", "opgauge.diff/1"},
            {"before", source_json(diff.before)},
            {"after", source_json(diff.after)},
            {"matched_by", diff.matched_by},
            {"scale", diff.scale},
            {"total", change_json(diff.total)}};
  if (diff.slowdown_allowed) {
    json["gate"] = {{"allowed_percent", 100 * *diff.slowdown_allowed},
                    {"passed", diff.gate_failures.empty()},
                    {"failures", diff.gate_failures}};
  }
  json["trust"] = list_of(diff.caveats, caveat_json);
  json["breakdown"] = list_of(diff.parts, change_json);
  json["operators"] = list_of(diff.operators, change_json);
  json["shapes"] = list_of(diff.shapes, change_json);
  return as_document(json);
}

std::string to_json(const RuleList& list) {
  Json json{{"schema", "opgauge.rules/1"}};
  for (const char* key : {"rules", "conditions", "fields"}) json[key] = Json::array();
  for (const RuleEntry& entry : list.entries) {
    Json item{{"id", entry.id}, {"summary", entry.summary}};
    for (const auto& [key, value] : entry.details) item[key] = value;
    json[entry.kind + "s"].push_back(item);
  }
  return as_document(json);
}

std::string to_json(const ExportPlan& plan) {
  const auto step_json = [](const ExportPlan::Step& step) {
    const bool runs = step.reason_to_skip.empty();
    return Json{{"name", step.calculator},
                {"level", step.level},
                {"position", step.is_on_host ? "H" : "D"},
                {"gives", step.gives},
                {"runs", runs},
                {"reason", runs ? Json() : Json(step.reason_to_skip)}};
  };
  const auto part_json = [&](const ExportPlan::Part& part) {
    return Json{{"folder", part.folder},
                {"chip_model", part.chip_model},
                {"chip", part.chip},
                {"calculators", list_of(part.steps, step_json)}};
  };
  return as_document({{"schema", "opgauge.plan/1"},
                      {"folders", list_of(plan.parts, part_json)},
                      {"trust", list_of(plan.caveats, caveat_json)}});
}

std::string to_json(const Created& created) {
  Json json{{"schema", created.schema}, {"files", created.files}};
  if (!created.caveats.empty()) json["trust"] = list_of(created.caveats, caveat_json);
  return as_document(json);
}

}  // namespace opgauge
