#include "model/saved/readers.h"

namespace opgauge {
namespace {

using Json = const JsonView&;

std::optional<Seconds> milliseconds_at(Json json, const char* key) {
  const auto found = json.find(key);
  return found ? std::optional(milliseconds_in(*found)) : std::nullopt;
}

size_t read_count(Json json) { return json.integer(0); }

Pass pass_in(Json json) {
  return json.has("pass") ? json["pass"].one_of<Pass>(kPassNames) : Pass::kForward;
}

std::optional<Rank> rank_in(Json json) {
  if (!json.has("rank")) return std::nullopt;
  return Rank{json["rank"].small_integer(), json.flag_at("tied")};
}

Timing timing_in(Json json) {
  const auto time = [&](const char* key) { return milliseconds_in(json[key]); };
  return {time("time_ms"),
          time("min_ms"),
          time("p5_ms"),
          time("p25_ms"),
          time("p75_ms"),
          time("p95_ms"),
          time("first_call_ms"),
          json["samples"].integer(),
          json["calls"].integer(),
          json["outliers"].integer(),
          json.list_at("quantiles_ms", milliseconds_in)};
}

std::vector<Reading> readings_in(Json json) {
  const auto values = json.find("metrics");
  const auto reasons = json.find("metrics_absent");
  std::vector<Reading> readings;
  for (size_t i = 0; i < kGaugeNames.size(); ++i) {
    const auto value = values ? values->number_at(kGaugeNames[i]) : std::nullopt;
    const auto reason = reasons ? reasons->optional_text_at(kGaugeNames[i]) : std::nullopt;
    if (value || reason) readings.push_back({static_cast<Gauge>(i), value, reason.value_or("")});
  }
  return readings;
}

KernelProfile read_profile(Json json) {
  const auto read_kernel = [](Json one) {
    KernelProfile::Kernel kernel{one["name"].text(), one["launches"].integer(),
                                 Seconds(one["median_us"].number() / 1e6)};
    for (const auto& [title, value] : one.members_at("counters"))
      kernel.counters.emplace_back(title, value.number());
    return kernel;
  };
  return {json["profiler"].text(), json["folder"].text(), json["calls"].integer(),
          json.list_at("kernels", read_kernel), json.text_at("message")};
}

GateFinding read_finding(Json json) {
  const std::vector<JsonView> interval = json["slowdown_interval_percent"].exactly(2);
  return {json["outcome"].one_of<GateOutcome>(kGateOutcomeNames),
          json["slowdown_percent"].number() / 100,
          interval[0].number() / 100,
          interval[1].number() / 100,
          json["detectable_slowdown_percent"].number() / 100,
          json.flag_at("rechecked")};
}

ImplementationResult read_result(Json json) {
  ImplementationResult result{
      .impl = json["impl"].text(),
      .status = json["status"].one_of<Status>(kStatusNames),
      .message = json.text_at("message"),
      .parameters = json.settings_at("parameters"),
      .speedup = speedup_in(json),
      .rank = rank_in(json),
      .readings = readings_in(json),
      .retries = json.integer_at("retries"),
      .is_tuned = json.flag_at("tuned"),
  };
  if (json.has("time_ms") || json.has("bandwidth_gbs") || result.speedup)
    result.timing = timing_in(json);
  if (json.has("bandwidth_gbs")) {
    result.throughput = {json.number_at("tflops").value_or(0), json["bandwidth_gbs"].number(),
                         json.number_at("roofline_percent")};
  }
  if (json.has("block_shape"))
    result.instance = InstanceFacts{json["block_shape"].text(), json.flag_at("default")};
  if (const auto profile = json.find("profile")) result.profile = read_profile(*profile);
  if (const auto gate = json.find("gate")) result.gate = read_finding(*gate);
  return result;
}

TensorFacts read_tensor(Json json) {
  return {json["name"].text(), json["dtype"].text(),
          json.list_at("shape", [](Json size) { return size.integer(); }), json["bytes"].integer()};
}

Effort read_effort(Json json) {
  return {json["generations"].small_integer(), Seconds(json["total_s"].number()),
          Seconds(json["calls_s"].number()), Seconds(json["checks_s"].number())};
}

Lead read_lead(Json json, const CaseResult& of) {
  std::vector<std::string> timed;
  for (const ImplementationResult& one : of.results) {
    if (one.timing) timed.push_back(one.impl);
  }
  return {timed[json["fastest"].position_in(timed)], timed[json["runner_up"].position_in(timed)],
          speedup_in(json).value_or(Speedup{.verdict = Verdict::kUnclear})};
}

CaseResult read_case(Json json) {
  CaseResult result{
      .op = json["op"].text(),
      .shape = json["shape"].text(),
      .dtype = json["dtype"].text(),
      .flops = json.number_at("flops").value_or(0),
      .bytes = json["bytes"].number(),
      .baseline = json.optional_text_at("baseline"),
      .effort = read_effort(json["effort"]),
      .results = json.list_at("results", read_result),
      .attributes = json.settings_at("attributes"),
      .inputs = json.list_at("inputs", read_tensor),
      .outputs = json.list_at("outputs", read_tensor),
      .warnings = json.texts_at("warnings"),
      .pass = pass_in(json),
      .node = json.text_at("node"),
  };
  if (const auto lead = json.find("lead")) result.lead = read_lead(*lead, result);
  if (const auto roof = json.find("roofline"))
    result.roofline = Roofline{(*roof)["tflops"].number(), (*roof)["bandwidth_gbs"].number()};
  if (json.has("count")) result.part = SuitePart{json.text_at("name"), json["count"].integer()};
  if (const auto age = json.number_at("cache_age_s")) result.cache_age = Seconds(*age);
  return result;
}

SuiteTotal read_total(Json json) {
  const auto read_entry = [](Json one) {
    return SuiteTotal::Entry{one["impl"].text(), read_count(one["cases_ok"]),
                             milliseconds_at(one, "total_ms"), speedup_in(one)};
  };
  return {json.optional_text_at("dtype"),
          read_count(json["cases"]),
          json["calls"].integer(),
          json.optional_text_at("baseline"),
          milliseconds_at(json, "best_per_case_ms"),
          json.list_at("results", read_entry),
          pass_in(json)};
}

void read_settings(Json json, CompareResult& result) {
  TimingOptions& timing = result.timing;
  timing.cold_cache = json["cache_state"].position_in({"hot", "cold"}) == 1;
  timing.timeout = Seconds(json["timeout_s"].number());
  timing.max_time = Seconds(json["max_time_s"].number());
  timing.seed = json["seed"].integer(0);
  if (json.has("timer")) timing.timer = json["timer"].one_of<Timer>(kTimerNames);
  timing.check_only = json.flag_at("check_only");
  timing.least_calls = json.integer_at("iterations");
  if (const auto width = json.number_at("precision_percent")) timing.precision = *width / 100;
  result.tolerance = {json.number_at("rtol"), json.number_at("atol")};
  if (json.has("metric")) result.metric = json["metric"].one_of<Metric>(kMetricNames);
  result.gauges = json.list_at("meters", [](Json one) { return one.one_of<Gauge>(kGaugeNames); });
}

Gate read_gate(Json json, int64_t cases) {
  Gate gate{milliseconds_at(json, "fail_threshold_ms"), json.list_at("over", [&](Json one) {
              return Gate::Excess{static_cast<size_t>(one["case"].integer(0, cases - 1)),
                                  one["impl"].text(), milliseconds_in(one["time_ms"])};
            })};
  if (const auto most = json.number_at("fail_if_slower_percent"))
    gate.options = {*most / 100, json.flag_at("fail_if_unclear")};
  return gate;
}

Contest read_contest(Json json) {
  Contest contest{json.list_at("candidates", read_candidate), read_count(json["not_judged"]),
                  json.texts_at("baselines")};
  std::map<std::string, Candidate*> by_file;
  for (Candidate& one : contest.candidates) by_file[one.file] = &one;
  const auto candidate_for = [&](Json entry) -> Candidate& {
    const auto found = by_file.find(entry["file"].text());
    if (found == by_file.end()) entry.refuse("it is not among the candidates");
    return *found->second;
  };
  for (Json entry : json.items_at("leaderboard")) {
    candidate_for(entry).rank = rank_in(entry);
    candidate_for(entry).is_finalist = entry.flag_at("finalist");
  }
  for (Json entry : json.items_at("overturned")) candidate_for(entry).is_finalist = true;
  return contest;
}

}  // namespace

std::optional<Speedup> speedup_in(const JsonView& json) {
  if (!json.has("speedup")) return std::nullopt;
  const std::vector<JsonView> interval = json["speedup_interval"].exactly(2);
  return Speedup{json["speedup"].number(), interval[0].number(), interval[1].number(),
                 json["verdict"].one_of<Verdict>(kVerdictNames)};
}

Environment read_environment(const JsonView& json) {
  return {
      .version = json["version"].text(),
      .date = json["date"].text(),
      .system = json["system"].text(),
      .cpu = json["cpu"].text(),
      .isa = json["isa"].text(),
      .cores = json["cores"].small_integer(),
      .threads = json["threads"].small_integer(),
      .cpus = json.list_at("cpus", [](Json cpu) { return cpu.small_integer(); }),
      .compiler = json["compiler"].text(),
      .source_compiler = json.optional_text_at("source_compiler"),
      .libraries = json.settings_at("libraries"),
      .rocm = json.optional_text_at("rocm"),
      .cuda = json.optional_text_at("cuda"),
      .cann = json.optional_text_at("cann"),
      .device = json.optional_text_at("device").value_or("cpu"),
      .device_name = json.optional_text_at("device_name"),
      .python = json.optional_text_at("python"),
  };
}

Candidate read_candidate(const JsonView& json) {
  const auto read_score = [](Json one) {
    return Candidate::Score{one["case"].text(), milliseconds_in(one["time_ms"]),
                            one["speedup"].number()};
  };
  return {
      .file = json["file"].text(),
      .status = json["status"].one_of<Status>(kStatusNames),
      .message = json.text_at("message"),
      .failed_case = json.text_at("case"),
      .scores = json.list_at("scores", read_score),
      .took = Seconds(json["took_s"].number()),
      .is_resumed = json.flag_at("resumed"),
  };
}

CompareResult read_comparison(const JsonView& json) {
  CompareResult result;
  result.environment = read_environment(json["environment"]);
  result.cases = json.list_at("cases", read_case);
  result.cases_not_run = json.has("cases_not_run") ? read_count(json["cases_not_run"]) : 0;
  result.interrupted = json.flag_at("interrupted");
  result.warnings = json.texts_at("warnings");
  result.totals = json.list_at("totals", read_total);
  result.error = json.optional_text_at("error");
  read_settings(json["settings"], result);
  if (const auto gate = json.find("gate")) result.gate = read_gate(*gate, std::ssize(result.cases));
  if (json.has("candidates")) result.contest = read_contest(json);
  result.projection = projection_in(json);
  result.spread = spread_in(json);
  return result;
}

}  // namespace opgauge
