#include "model/tune_json.h"

#include <cmath>

#include "base/text.h"
#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

Json value_json(const std::string& value) {
  if (value == "true" || value == "false") return value == "true";
  if (const auto whole = parse_integer(value)) return *whole;
  if (const auto real = parse_number(value)) return *real;
  return value;
}

Json values_json(const Parameter& parameter) {
  Json values = Json::array();
  for (const std::string& value : parameter.values) values.push_back(value_json(value));
  return values;
}

Json params_json(const TuneRun& run, const Configuration& configuration) {
  Json json = Json::object();
  for (size_t i = 0; i < configuration.size(); ++i) {
    json[run.parameters[i].name] = value_json(run.parameters[i].values[configuration[i]]);
  }
  return json;
}

/// A count is whole as long as a double holds it exactly.
Json count_json(double count) { return count < 0x1p53 ? Json(std::llround(count)) : Json(count); }

void add_measurement(Json& json, const Measurement& measurement, const TuneRun& run) {
  const std::optional<double> time = measurement.time_ms();
  json["time_ms"] = time ? Json(*time) : Json();
  json["status"] = name_of(measurement.status);
  if (!measurement.message.empty()) json["message"] = measurement.message;
  if (measurement.failed_to_compile) json["failed_to_compile"] = true;
  if (measurement.dropped) json["dropped"] = true;
  if (measurement.times_ms.size() > 1) json["times_ms"] = measurement.times_ms;
  if (!time) return;
  if (const auto rate = run.rate(Metric::kTflops, *time)) json["tflops"] = *rate;
  if (const auto rate = run.rate(Metric::kBandwidth, *time)) json["bandwidth_gbs"] = *rate;
}

Json finalist_json(const Finalist& finalist, const TuneRun& run) {
  Json json{{"label", finalist.label}, {"params", Json::object()}};
  for (const auto& [name, value] : finalist.parameters) json["params"][name] = value_json(value);
  if (finalist.trial) json["trial"] = *finalist.trial + 1;
  add_measurement(json, finalist.measurement, run);
  if (finalist.speedup) add_speedup(json, *finalist.speedup);
  if (finalist.roofline_percent) json["roofline_percent"] = *finalist.roofline_percent;
  json["ties_with_best"] = finalist.ties_with_best;
  return json;
}

Json best_json(const TuneRun& run) {
  if (!run.best) return {};
  Json json{{"params", params_json(run, run.trials[*run.best].configuration)},
            {"trial", *run.best + 1}};
  add_measurement(json, run.best_measurement(), run);
  const Finalist* finalist = run.finalist_for(run.best);
  if (finalist == nullptr) return json;
  if (finalist->speedup) add_speedup(json, *finalist->speedup);
  if (finalist->roofline_percent) json["roofline_percent"] = *finalist->roofline_percent;
  json["is_default"] = finalist->label == kDefaultLabel;
  json["ties_with"] = run.labels_tied_with_best();
  return json;
}

Json subject_json(const TuneRun& run) {
  Json json = Json::object();
  if (!run.op.empty()) json["op"] = run.op;
  for (const TuneRun::Size& size : run.sizes) {
    Json& holder = run.sizes.size() == 1 ? json : json["sizes"].emplace_back(Json::object());
    if (!size.shape.empty()) holder["shape"] = size.shape;
    if (!size.dtype.empty()) holder["dtype"] = size.dtype;
    if (size.flops > 0) holder["flops"] = size.flops;
    if (size.bytes > 0) holder["bytes"] = size.bytes;
  }
  json["impl"] = run.impl;
  return json;
}

Json run_json(const TuneRun& run) {
  Json json = subject_json(run);
  json["best"] = best_json(run);
  if (run.optimum_ms) json["optimum_ms"] = *run.optimum_ms;
  if (const auto score = run.score()) json["score"] = *score;
  json["stored"] = run.is_stored;
  json["strategy"] = run.strategy;
  json["stopped_by"] = kStopReasonNames[static_cast<size_t>(run.stop)];
  json["resumed_trials"] = run.resumed;
  json["warm_start_trials"] = run.warm_starts;
  json["search_time_s"] = run.search_time.count();
  json["total_time_s"] = run.total_time.count();
  json["warnings"] = run.warnings;
  json["space"] = {{"configurations", count_json(run.configurations)},
                   {"is_estimate", !run.is_counted},
                   {"combinations", count_json(run.combinations)}};
  for (const Parameter& parameter : run.parameters) {
    json["space"]["parameters"].push_back(
        {{"name", parameter.name}, {"values", values_json(parameter)}});
  }
  json["finalists"] = Json::array();
  for (const Finalist& one : run.finalists) json["finalists"].push_back(finalist_json(one, run));
  Json& trials = json["trials"] = Json::array();
  for (const TuneTrial& trial : run.trials) {
    Json& one = trials.emplace_back(Json::object());
    one["params"] = params_json(run, trial.configuration);
    add_measurement(one, trial.measurement, run);
  }
  return json;
}

const TuneRun& only_run(const TuneResult& result) {
  static const TuneRun none;
  return result.runs.empty() ? none : result.runs.front();
}

const char* t4_invalidity(const Measurement& measurement) {
  if (measurement.status == Status::kOk) return "correct";
  if (measurement.status == Status::kWrong) return "correctness";
  if (measurement.status == Status::kTimeout) return "timeout";
  if (measurement.status == Status::kUnsupported) return "constraints";
  return measurement.failed_to_compile ? "compile" : "runtime";
}

Json kernel_tuner_time(const Measurement& measurement) {
  if (const auto time = measurement.time_ms()) return *time;
  if (measurement.status == Status::kUnsupported) return "InvalidConfig";
  return measurement.failed_to_compile ? "CompilationFailedConfig" : "RuntimeFailedConfig";
}

/// Kernel Tuner looks a record up by Python's spelling of its values.
std::string kernel_tuner_key(const TuneRun& run, const Configuration& configuration) {
  std::vector<std::string> values;
  values.reserve(configuration.size());
  for (size_t i = 0; i < configuration.size(); ++i) {
    const std::string& value = run.parameters[i].values[configuration[i]];
    values.push_back(value == "true" ? "True" : value == "false" ? "False" : value);
  }
  return join(values, ",");
}

Json problem_size_of(const TuneRun& run) {
  Json sizes = Json::array();
  for (const std::string& part : split(run.sizes.size() == 1 ? run.sizes[0].shape : "", 'x')) {
    const auto size = parse_integer(part);
    if (!size) return "callable";
    sizes.push_back(*size);
  }
  return sizes.size() == 1 ? sizes[0] : sizes;
}

std::string on_one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const TuneResult& result) {
  Json json{{"schema", "opgauge.tune/1"}};
  if (result.environment) json["environment"] = environment_json(*result.environment);
  json["settings"] = {{"metric", name_of(result.metric)}, {"seed", result.seed}};
  json["warnings"] = result.warnings;
  json["interrupted"] = result.interrupted;
  if (result.error) json["error"] = *result.error;
  json["runs"] = Json::array();
  for (const TuneRun& run : result.runs) json["runs"].push_back(run_json(run));
  json.update(extent_json(result.projection, result.spread));
  return as_document(json);
}

std::string to_winners_json(const TuneResult& result) {
  Json json{{"schema", "opgauge.winners/1"}};
  if (result.environment) json["environment"] = environment_json(*result.environment);
  json["winners"] = Json::array();
  for (const TuneRun& run : result.runs) {
    if (run.best) json["winners"].emplace_back(subject_json(run)).update(best_json(run));
  }
  return as_document(json);
}

std::string to_t4(const TuneResult& result) {
  const TuneRun& run = only_run(result);
  Json json{{"schema_version", "1.0.0"},
            {"metadata", {{"timeunit", "milliseconds"}}},
            {"results", Json::array()}};
  for (const TuneTrial& trial : run.trials) {
    const std::optional<double> time = trial.measurement.time_ms();
    Json& one = json["results"].emplace_back(Json::object());
    if (result.environment) one["timestamp"] = result.environment->date;
    one["configuration"] = params_json(run, trial.configuration);
    one["times"] = {{"runtimes", time ? Json::array({*time}) : Json::array()}};
    one["invalidity"] = t4_invalidity(trial.measurement);
    one["correctness"] = time ? 1 : 0;
    one["measurements"] = Json::array();
    if (time) one["measurements"].push_back({{"name", "time"}, {"value", *time}, {"unit", "ms"}});
    one["objectives"] = {"time"};
  }
  return as_document(json);
}

/// Kernel Tuner reopens a cache by cutting off its last braces, so the layout matters.
std::string to_kernel_tuner_cache(const TuneResult& result) {
  const TuneRun& run = only_run(result);
  const Environment environment = result.environment.value_or(Environment());
  Json header{{"device_name", environment.device_name.value_or(environment.cpu)},
              {"kernel_name", run.op},
              {"problem_size", problem_size_of(run)},
              {"tune_params_keys", names_of(run.parameters)},
              {"tune_params", Json::object()},
              {"objective", "time"}};
  for (const Parameter& one : run.parameters) header["tune_params"][one.name] = values_json(one);
  std::string text = on_one_line(header);
  text.back() = ',';
  text += "\n\"cache\": {";
  for (const TuneTrial& trial : run.trials) {
    Json record = params_json(run, trial.configuration);
    record["time"] = kernel_tuner_time(trial.measurement);
    if (const auto time = trial.measurement.time_ms()) record["times"] = {*time};
    for (const char* part :
         {"compile_time", "verification_time", "strategy_time", "framework_time"}) {
      record[part] = 0;
    }
    record["benchmark_time"] = trial.measurement.cost.count() * 1e3;
    record["timestamp"] = environment.date;
    text += (text.back() == '{' ? "\n" : ",\n") +
            on_one_line(kernel_tuner_key(run, trial.configuration)) + ": " + on_one_line(record);
  }
  return text + "}\n}";
}

}  // namespace opgauge
