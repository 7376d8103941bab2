#include "app/compare.h"

#include <fmt/core.h>

#include "app/cases.h"
#include "app/implementations.h"
#include "app/instances.h"
#include "app/roofline.h"
#include "app/survey.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "device/cpu_device.h"
#include "measure/race.h"
#include "measure/totals.h"

namespace opgauge {
namespace {

/// For a race of instances, the last is the native back end that they come from.
std::vector<Contender> load_contenders(const CompareRequest& request, Environment& environment,
                                       const CompareObserver& observer) {
  std::vector<ImplementationRequest> wanted = request.implementations;
  const bool by_default = wanted.empty() && !request.instances;
  if (by_default) {
    for (const std::string& name : builtin_backends()) wanted.push_back({name, name});
  }
  if (request.instances) wanted.push_back({"native", "native"});
  observer.on_progress("compiling and loading", 0);
  std::vector<Implementation> implementations(wanted.size());
  parallel_for(std::ssize(wanted), [&](int64_t i) {
    implementations[i] = load_implementation(
        wanted[i], request.compile_flags,
        {.threads = environment.threads, .cpus = environment.cpus}, request.timing.timeout);
  });
  std::vector<Contender> contenders;
  for (Implementation& loaded : implementations) {
    const auto& fault = loaded.contender.fault;
    if (by_default && fault && fault->status() == Status::kUnsupported) continue;
    if (!loaded.library.empty()) environment.libraries[loaded.contender.label] = loaded.library;
    if (loaded.compiler) environment.source_compiler = loaded.compiler;
    contenders.push_back(std::move(loaded.contender));
  }
  return contenders;
}

std::vector<std::string> warnings_for(const Environment& environment) {
  if (environment.threads <= std::ssize(environment.cpus)) return {};
  return {fmt::format(
      "{} threads share {} CPU{}, so these times say little about a larger machine.",
      environment.threads, environment.cpus.size(), environment.cpus.size() == 1 ? "" : "s")};
}

std::vector<SuiteTotal> totals_of(std::span<const Case> planned,
                                  std::span<const CaseResult> finished) {
  std::vector<SuiteTotal> totals;
  for (size_t first = 0, end = 0; first < finished.size() && planned[first].part; first = end) {
    while (end < finished.size() && planned[end].total == planned[first].total) ++end;
    totals.push_back(total_of(finished.subspan(first, end - first)));
  }
  return totals;
}

}  // namespace

CompareResult compare(const CompareRequest& request, const CompareObserver& observer) {
  CpuDevice device;
  const Plan plan = plan_cases(request, device);
  const std::vector<Case>& cases = plan.cases;
  validate_implementations(request.implementations);
  const Topology topology = read_topology();

  CompareResult result{
      .environment = survey_machine(topology, request.threads.value_or(topology.default_threads())),
      .timing = request.timing,
      .cases_not_run = cases.size(),
      .metric = request.instances ? request.metric.value_or(Metric::kLatency) : request.metric,
  };
  const Environment& environment = result.environment;
  result.warnings = warnings_for(environment);
  result.warnings.insert(result.warnings.end(), plan.warnings.begin(), plan.warnings.end());
  try {
    const std::vector<Contender> contenders =
        load_contenders(request, result.environment, observer);
    RooflineProbe probe(device, environment.cpus, topology.last_level_cache_bytes);
    RaceSettings settings{request.timing, environment.threads, environment.cpus,
                          result.metric.has_value()};
    for (const Case& one : cases) {
      const Signature& signature = one.problem->signature();
      settings.on_progress = [&](std::string_view activity, double done) {
        observer.on_progress(
            fmt::format("{} {} {}: {}", signature.op, signature.shape, info(signature.dtype).name,
                        activity),
            (static_cast<double>(result.cases.size()) + done) / static_cast<double>(cases.size()));
      };
      CaseResult& finished = result.cases.emplace_back(
          request.instances
              ? race_instances(device, *one.problem, {contenders.begin(), contenders.end() - 1},
                               contenders.back(), settings)
              : run_race(device, *one.problem, contenders, settings));
      finished.part = one.part;
      result.totals = totals_of(cases, result.cases);
      --result.cases_not_run;
      if (finished.baseline) probe.add_to(finished, signature, request.timing.cold_cache);
      if (result.cases_not_run == 0 || (finished.has_fault() && !request.continue_on_error)) break;
      observer.on_case(result);
    }
  } catch (const Interrupted&) {
    result.interrupted = true;
  }
  return result;
}

}  // namespace opgauge
