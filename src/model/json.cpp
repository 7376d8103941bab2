#include "model/json.h"

#include <span>

#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

double milliseconds(Seconds time) { return time.count() * 1e3; }

template <typename T>
void set_if_present(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

void add_timing(Json& json, const Timing& timing) {
  json["time_ms"] = milliseconds(timing.median);
  json["min_ms"] = milliseconds(timing.minimum);
  json["p5_ms"] = milliseconds(timing.p5);
  json["p25_ms"] = milliseconds(timing.p25);
  json["p75_ms"] = milliseconds(timing.p75);
  json["p95_ms"] = milliseconds(timing.p95);
  json["first_call_ms"] = milliseconds(timing.first_call);
  json["samples"] = timing.samples;
  json["calls"] = timing.calls;
  json["outliers"] = timing.outliers;
  for (const Seconds time : timing.quantiles) json["quantiles_ms"].push_back(milliseconds(time));
}

Json profile_json(const KernelProfile& profile) {
  Json json{{"profiler", profile.profiler},
            {"folder", profile.folder},
            {"calls", profile.calls},
            {"kernels", Json::array()}};
  for (const KernelProfile::Kernel& kernel : profile.kernels) {
    Json counters = Json::object();
    for (const auto& [title, value] : kernel.counters) counters[title] = value;
    json["kernels"].push_back({{"name", kernel.name},
                               {"launches", kernel.launches},
                               {"median_us", kernel.median.count() * 1e6},
                               {"counters", counters}});
  }
  if (!profile.failure.empty()) json["message"] = profile.failure;
  return json;
}

Json json_of(const GateFinding& finding) {
  return {{"outcome", name_of(finding.outcome)},
          {"slowdown_percent", 100 * finding.slowdown},
          {"slowdown_interval_percent", {100 * finding.low, 100 * finding.high}},
          {"detectable_slowdown_percent", 100 * finding.detectable},
          {"rechecked", finding.is_rechecked}};
}

Json json_of(const ImplementationResult& result) {
  Json json{{"impl", result.impl}, {"status", name_of(result.status)}};
  if (!result.message.empty()) json["message"] = result.message;
  if (!result.parameters.empty()) json["parameters"] = result.parameters;
  if (result.is_tuned) json["tuned"] = true;
  if (result.instance) {
    json["block_shape"] = result.instance->block_shape;
    json["default"] = result.instance->is_default;
  }
  if (result.rank) {
    json["rank"] = result.rank->place;
    json["tied"] = result.rank->tied;
  }
  if (result.timing) add_timing(json, *result.timing);
  if (result.throughput) {
    if (result.throughput->tflops > 0) json["tflops"] = result.throughput->tflops;
    json["bandwidth_gbs"] = result.throughput->bandwidth_gbs;
    set_if_present(json, "roofline_percent", result.throughput->roofline_percent);
  }
  if (result.speedup) {
    add_speedup(json, *result.speedup);
  } else if (result.timing) {
    json["verdict"] = name_of(Verdict::kUnclear);
  }
  if (result.gate) json["gate"] = json_of(*result.gate);
  for (const Reading& reading : result.readings) {
    const std::string name(name_of(reading.gauge));
    if (reading.value) {
      json["metrics"][name] = *reading.value;
    } else {
      json["metrics_absent"][name] = reading.reason;
    }
  }
  if (result.profile) json["profile"] = profile_json(*result.profile);
  if (result.retries > 0) json["retries"] = result.retries;
  return json;
}

Json json_of(const TensorFacts& tensor) {
  return {{"name", tensor.name},
          {"dtype", tensor.dtype},
          {"shape", tensor.shape},
          {"bytes", tensor.bytes}};
}

Json json_of(const SuiteTotal::Entry& entry) {
  Json json{{"impl", entry.impl}, {"cases_ok", entry.cases_ok}};
  if (entry.time) json["total_ms"] = milliseconds(*entry.time);
  if (entry.speedup) add_speedup(json, *entry.speedup);
  return json;
}

template <typename Item>
Json list_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const SuiteTotal& total) {
  Json json{
      {"dtype", nullptr}, {"cases", total.cases}, {"calls", total.calls}, {"baseline", nullptr}};
  set_if_present(json, "dtype", total.dtype);
  set_if_present(json, "baseline", total.baseline);
  json["pass"] = name_of(total.pass);
  if (total.best_time) json["best_per_case_ms"] = milliseconds(*total.best_time);
  json["results"] = list_of(total.entries);
  return json;
}

Json json_of(const CaseResult& result) {
  Json json{{"op", result.op},       {"shape", result.shape}, {"dtype", result.dtype},
            {"flops", result.flops}, {"bytes", result.bytes}, {"baseline", nullptr}};
  set_if_present(json, "baseline", result.baseline);
  if (result.flops == 0) json.erase("flops");
  json["pass"] = name_of(result.pass);
  if (!result.node.empty()) json["node"] = result.node;
  json["cached"] = result.cache_age.has_value();
  if (result.cache_age) json["cache_age_s"] = result.cache_age->count();
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  if (result.part) {
    if (!result.part->name.empty()) json["name"] = result.part->name;
    json["count"] = result.part->count;
  }
  json["attributes"] = result.attributes;
  json["inputs"] = list_of(result.inputs);
  json["outputs"] = list_of(result.outputs);
  if (result.lead) {
    json["lead"] = {{"fastest", result.lead->fastest}, {"runner_up", result.lead->runner_up}};
    add_speedup(json["lead"], result.lead->speedup);
  }
  if (result.roofline) {
    json["roofline"] = {{"tflops", result.roofline->tflops},
                        {"bandwidth_gbs", result.roofline->bandwidth_gbs}};
  }
  json["effort"] = {{"generations", result.effort.generations},
                    {"total_s", result.effort.total.count()},
                    {"calls_s", result.effort.in_calls.count()},
                    {"checks_s", result.effort.in_checks.count()}};
  json["results"] = list_of(result.results);
  return json;
}

Json settings_of(const CompareResult& result) {
  const TimingOptions& timing = result.timing;
  Json json{{"cache_state", timing.cold_cache ? "cold" : "hot"},
            {"timeout_s", timing.timeout.count()},
            {"max_time_s", timing.max_time.count()},
            {"seed", timing.seed},
            {"timer", name_of(timing.timer.value_or(Timer::kWall))}};
  if (timing.check_only) json["check_only"] = true;
  if (timing.least_calls > 0) json["iterations"] = timing.least_calls;
  if (timing.precision) json["precision_percent"] = *timing.precision * 100;
  set_if_present(json, "rtol", result.tolerance.relative);
  set_if_present(json, "atol", result.tolerance.absolute);
  if (result.metric) json["metric"] = name_of(*result.metric);
  for (const Gauge gauge : result.gauges) json["meters"].push_back(name_of(gauge));
  return json;
}

Json gate_json(const Gate& gate, const CompareResult& result) {
  Json json = Json::object();
  if (gate.limit) json["fail_threshold_ms"] = milliseconds(*gate.limit);
  if (gate.options.slowdown) {
    json["fail_if_slower_percent"] = 100 * *gate.options.slowdown;
    json["fail_if_unclear"] = gate.options.fails_if_unclear;
    json["outcome"] = name_of(result.gate_outcome());
  }
  json["passed"] = !result.trips_gate();
  json["over"] = Json::array();
  for (const Gate::Excess& one : gate.over) {
    json["over"].push_back(
        {{"case", one.case_index}, {"impl", one.impl}, {"time_ms", milliseconds(one.time)}});
  }
  return json;
}

Json document_of(const CompareResult& result) {
  Json json{{"schema", "opgauge.compare/1"},
            {"environment", environment_json(result.environment)},
            {"settings", settings_of(result)},
            {"warnings", result.warnings},
            {"interrupted", result.interrupted},
            {"cases_not_run", result.cases_not_run},
            {"cases", Json::array()}};
  for (const CaseResult& one : result.cases) json["cases"].push_back(json_of(one));
  if (result.gate) json["gate"] = gate_json(*result.gate, result);
  set_if_present(json, "error", result.error);
  for (const SuiteTotal& total : result.totals) json["totals"].push_back(json_of(total));
  if (result.contest) json.update(standings_json(*result.contest));
  json.update(extent_json(result.projection, result.spread));
  return json;
}

}  // namespace

Json environment_json(const Environment& environment) {
  Json json{{"version", environment.version},  {"date", environment.date},
            {"system", environment.system},    {"cpu", environment.cpu},
            {"isa", environment.isa},          {"cores", environment.cores},
            {"threads", environment.threads},  {"cpus", environment.cpus},
            {"compiler", environment.compiler}};
  set_if_present(json, "source_compiler", environment.source_compiler);
  json["libraries"] = environment.libraries;
  set_if_present(json, "rocm", environment.rocm);
  set_if_present(json, "cuda", environment.cuda);
  set_if_present(json, "cann", environment.cann);
  json["device"] = environment.device;
  set_if_present(json, "device_name", environment.device_name);
  set_if_present(json, "python", environment.python);
  return json;
}

void add_speedup(Json& json, const Speedup& speedup) {
  json["speedup"] = speedup.estimate;
  json["speedup_interval"] = {speedup.low, speedup.high};
  json["verdict"] = name_of(speedup.verdict);
}

std::string as_document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string as_json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_json(const CompareResult& result) {
  Json json = document_of(result);
  if (result.contest) {
    json["candidates"] = Json::array();
    for (const Candidate& one : result.contest->candidates)
      json["candidates"].push_back(candidate_json(one));
  }
  return as_document(json);
}

std::string json_lines(const CompareResult& result, size_t first) {
  std::string lines;
  if (result.contest) {
    for (const Candidate& one : std::span(result.contest->candidates).subspan(first))
      lines += to_json_line(one);
    return lines;
  }
  for (const CaseResult& one : std::span(result.cases).subspan(first)) {
    Json json{{"schema", "opgauge.case/1"}};
    json.update(json_of(one));
    lines += as_json_line(json);
  }
  return lines;
}

std::string closing_json_line(const CompareResult& result) {
  Json json = document_of(result);
  json["schema"] = result.contest ? "opgauge.leaderboard/1" : "opgauge.summary/1";
  if (!result.contest) json.erase("cases");
  return as_json_line(json);
}

std::string to_json(const Catalog& catalog) {
  Json json{{"schema", "opgauge.list/1"}};
  for (const Catalog::Operator& op : catalog.operators) {
    json["operators"].push_back({{"name", op.name},
                                 {"summary", op.summary},
                                 {"shape", op.shape_syntax},
                                 {"dtypes", op.dtypes}});
  }
  for (const Catalog::Suite& suite : catalog.suites) {
    json["suites"].push_back({{"name", suite.name}, {"summary", suite.summary}});
  }
  for (const Catalog::Backend& backend : catalog.backends) {
    json["backends"].push_back({{"name", backend.name},
                                {"available", backend.available},
                                {backend.available ? "library" : "reason", backend.detail}});
  }
  json["discovered"] = Json::array();
  for (const Catalog::Discovered& one : catalog.discovered) {
    json["discovered"].push_back({{"op", one.op},
                                  {"backend", one.backend},
                                  {"function", one.function},
                                  {"available", one.obstacle.empty()}});
    if (!one.obstacle.empty()) json["discovered"].back()["reason"] = one.obstacle;
  }
  return as_document(json);
}

}  // namespace opgauge
