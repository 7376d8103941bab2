#include "app/race_setup.h"

#include <fmt/core.h>

#include "app/survey.h"
#include "base/error.h"

namespace opgauge {

Environment environment_for(const CompareRequest& request, const Topology& topology) {
  Environment environment =
      survey_machine(topology, request.threads.value_or(topology.default_threads()));
  environment.device = request.device.name;
  return environment;
}

std::vector<std::string> warnings_for(const Environment& environment) {
  if (environment.threads <= std::ssize(environment.cpus)) return {};
  return {fmt::format(
      "{} threads share {} CPU{}, so these times say little about a larger machine.",
      environment.threads, environment.cpus.size(), environment.cpus.size() == 1 ? "" : "s")};
}

TimingOptions timing_for(const CompareRequest& request) {
  TimingOptions timing = request.timing;
  const bool on_cpu = request.device.is_cpu();
  timing.timer = timing.timer.value_or(on_cpu ? Timer::kWall : Timer::kEvents);
  if (on_cpu && timing.timer == Timer::kEvents) {
    throw InputError("cuda_time needs an accelerator's events: give --device cuda or --device npu");
  }
  return timing;
}

RaceSettings race_settings(const CompareRequest& request, const Placement& placement,
                           RooflineProbe& probe, const Exam& exam) {
  RaceSettings settings{
      .timing = timing_for(request),
      .threads = placement.threads,
      .cpus = placement.cpus,
      .sync_each_call = !request.device.is_cpu() && request.device.sync_each_call};
  if (request.device.is_cpu()) {
    settings.measure_roofline = [&, cold = request.timing.cold_cache](const CaseResult& so_far) {
      return probe.measure(so_far, exam.signature, cold);
    };
  }
  return settings;
}

}  // namespace opgauge
