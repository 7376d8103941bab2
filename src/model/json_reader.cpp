#include <nlohmann/json.hpp>

#include "base/text.h"
#include "model/json.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
std::optional<T> if_present(const Json& json, const char* key) {
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return std::nullopt;
  return found->get<T>();
}

Seconds from_milliseconds(const Json& value) { return Seconds(value.get<double>() / 1e3); }

Speedup speedup_in(const Json& json) {
  const Json& interval = json.at("speedup_interval");
  return {json.at("speedup"), interval.at(0), interval.at(1),
          enum_named<Verdict>("verdict", json.at("verdict").get<std::string>(), kVerdictNames)};
}

Timing timing_in(const Json& json) {
  const auto time = [&](const char* key) { return from_milliseconds(json.at(key)); };
  return {time("time_ms"),  time("min_ms"),     time("p5_ms"),         time("p25_ms"),
          time("p75_ms"),   time("p95_ms"),     time("first_call_ms"), json.at("samples"),
          json.at("calls"), json.at("outliers")};
}

std::vector<Reading> readings_in(const Json& json) {
  const Json values = json.value("metrics", Json::object());
  const Json reasons = json.value("metrics_absent", Json::object());
  std::vector<Reading> readings;
  for (size_t i = 0; i < kGaugeNames.size(); ++i) {
    const std::string name(kGaugeNames[i]);
    if (!values.contains(name) && !reasons.contains(name)) continue;
    readings.push_back(
        {static_cast<Gauge>(i), if_present<double>(values, name.c_str()), reasons.value(name, "")});
  }
  return readings;
}

ImplementationResult result_in(const Json& json) {
  ImplementationResult result{
      .impl = json.at("impl"),
      .status = enum_named<Status>("status", json.at("status").get<std::string>(), kStatusNames),
      .message = json.value("message", ""),
      .parameters = json.value("parameters", Settings{}),
      .readings = readings_in(json),
      .retries = json.value("retries", 0),
      .is_tuned = json.value("tuned", false),
  };
  if (json.contains("time_ms")) result.timing = timing_in(json);
  if (json.contains("bandwidth_gbs")) {
    result.throughput = {json.value("tflops", 0.0), json.at("bandwidth_gbs"),
                         if_present<double>(json, "roofline_percent")};
  }
  if (json.contains("speedup")) result.speedup = speedup_in(json);
  if (json.contains("rank")) result.rank = Rank{json.at("rank"), json.at("tied")};
  if (json.contains("block_shape")) {
    result.instance = InstanceFacts{json.at("block_shape"), json.at("default")};
  }
  return result;
}

std::vector<TensorFacts> tensors_in(const Json& list) {
  std::vector<TensorFacts> tensors;
  for (const Json& one : list) {
    tensors.push_back({one.at("name"), one.at("dtype"), one.at("shape"), one.at("bytes")});
  }
  return tensors;
}

CaseResult case_in(const Json& json) {
  const Json& effort = json.at("effort");
  const auto seconds = [&](const char* key) { return Seconds(effort.at(key).get<double>()); };
  CaseResult result{
      .op = json.at("op"),
      .shape = json.at("shape"),
      .dtype = json.at("dtype"),
      .flops = json.value("flops", 0.0),
      .bytes = json.at("bytes"),
      .baseline = if_present<std::string>(json, "baseline"),
      .effort = {effort.at("generations"), seconds("total_s"), seconds("calls_s"),
                 seconds("checks_s")},
      .attributes = json.at("attributes"),
      .inputs = tensors_in(json.at("inputs")),
      .outputs = tensors_in(json.at("outputs")),
      .warnings = json.value("warnings", std::vector<std::string>{}),
  };
  if (const auto lead = if_present<Json>(json, "lead")) {
    result.lead = Lead{lead->at("fastest"), lead->at("runner_up"), speedup_in(*lead)};
  }
  if (const auto roofline = if_present<Json>(json, "roofline")) {
    result.roofline = Roofline{roofline->at("tflops"), roofline->at("bandwidth_gbs")};
  }
  if (json.contains("count")) result.part = SuitePart{json.value("name", ""), json.at("count")};
  for (const Json& one : json.at("results")) result.results.push_back(result_in(one));
  return result;
}

Environment environment_in(const Json& json) {
  const auto text = [&](const char* key) { return if_present<std::string>(json, key); };
  return {
      .version = json.at("version"),
      .date = json.at("date"),
      .system = json.at("system"),
      .cpu = json.at("cpu"),
      .isa = json.at("isa"),
      .cores = json.at("cores"),
      .threads = json.at("threads"),
      .cpus = json.at("cpus"),
      .compiler = json.at("compiler"),
      .source_compiler = text("source_compiler"),
      .libraries = json.at("libraries"),
      .rocm = text("rocm"),
      .cuda = text("cuda"),
      .cann = text("cann"),
      .device = json.value("device", "cpu"),
      .device_name = text("device_name"),
      .python = text("python"),
  };
}

}  // namespace

CompareResult cases_from_json(std::string_view document) {
  const Json json = Json::parse(document);
  CompareResult result{.environment = environment_in(json.at("environment"))};
  for (const Json& one : json.at("cases")) result.cases.push_back(case_in(one));
  return result;
}

}  // namespace opgauge
