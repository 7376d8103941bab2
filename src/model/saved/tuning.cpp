#include "model/saved/readers.h"

namespace opgauge {
namespace {

using Json = const JsonView&;

Measurement read_measurement(Json json) {
  Measurement measurement{json["status"].one_of<Status>(kStatusNames), json.text_at("message"),
                          json.list_at("times_ms", [](Json time) { return time.number(); }),
                          json.flag_at("failed_to_compile"), json.flag_at("dropped")};
  if (measurement.times_ms.empty() && json.has("time_ms"))
    measurement.times_ms = {json["time_ms"].number()};
  return measurement;
}

TuneRun::Size read_size(Json json) {
  return {json.text_at("shape"), json.text_at("dtype"), json.number_at("flops").value_or(0),
          json.number_at("bytes").value_or(0)};
}

Parameter read_parameter(Json json) {
  if (json["values"].items().size() > UINT16_MAX + 1) json.refuse("it has too many values");
  return {json["name"].text(), json.list_at("values", [](Json one) { return one.spelling(); })};
}

TuneTrial read_trial(Json json, const TuneRun& run) {
  TuneTrial trial{.measurement = read_measurement(json)};
  const JsonView given = json["params"];
  for (const Parameter& one : run.parameters)
    trial.configuration.push_back(static_cast<uint16_t>(given[one.name].position_in(one.values)));
  return trial;
}

std::optional<size_t> trial_in(Json json, const TuneRun& run) {
  if (!json.has("trial")) return std::nullopt;
  return json["trial"].integer(1, std::ssize(run.trials)) - 1;
}

Finalist read_finalist(Json json, const TuneRun& run) {
  return {.label = json["label"].text(),
          .trial = trial_in(json, run),
          .parameters = json.settings_at("params"),
          .measurement = read_measurement(json),
          .speedup = speedup_in(json),
          .roofline_percent = json.number_at("roofline_percent"),
          .ties_with_best = json.flag_at("ties_with_best")};
}

TuneRun read_run(Json json) {
  const JsonView space = json["space"];
  TuneRun run{
      .op = json.text_at("op"),
      .impl = json["impl"].text(),
      .sizes = json.list_at("sizes", read_size),
      .parameters = space.list_at("parameters", read_parameter),
      .combinations = space["combinations"].number(),
      .configurations = space["configurations"].number(),
      .is_counted = !space.flag_at("is_estimate"),
      .strategy = json["strategy"].text(),
      .resumed = static_cast<size_t>(json["resumed_trials"].integer(0)),
      .warm_starts = static_cast<size_t>(json["warm_start_trials"].integer(0)),
      .stop = json["stopped_by"].one_of<StopReason>(kStopReasonNames),
      .search_time = Seconds(json["search_time_s"].number()),
      .total_time = Seconds(json["total_time_s"].number()),
      .optimum_ms = json.number_at("optimum_ms"),
      .is_stored = json.flag_at("stored"),
      .warnings = json.texts_at("warnings"),
  };
  if (json.has("shape") || json.has("dtype")) run.sizes = {read_size(json)};
  run.trials = json.list_at("trials", [&](Json one) { return read_trial(one, run); });
  run.finalists = json.list_at("finalists", [&](Json one) { return read_finalist(one, run); });
  if (const auto best = json.find("best")) {
    run.best = trial_in(*best, run);
    if (!run.best || !run.best_measurement().time_ms()) best->refuse("it is no trial with a time");
  }
  return run;
}

}  // namespace

TuneResult read_tuning(const JsonView& json) {
  TuneResult result{.metric = json["settings"]["metric"].one_of<Metric>(kMetricNames),
                    .seed = static_cast<uint64_t>(json["settings"]["seed"].integer(0)),
                    .runs = json.list_at("runs", read_run),
                    .interrupted = json.flag_at("interrupted"),
                    .warnings = json.texts_at("warnings"),
                    .error = json.optional_text_at("error")};
  if (const auto where = json.find("environment")) result.environment = read_environment(*where);
  result.projection = projection_in(json);
  result.spread = spread_in(json);
  return result;
}

}  // namespace opgauge
