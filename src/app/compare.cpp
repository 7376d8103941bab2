#include "app/compare.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/cases.h"
#include "app/implementations.h"
#include "app/roofline.h"
#include "app/survey.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "device/cpu_device.h"
#include "measure/race.h"
#include "measure/standings.h"

namespace opgauge {
namespace {

std::vector<Contender> load_contenders(const CompareRequest& request, Environment& environment,
                                       const CompareObserver& observer) {
  std::vector<ImplementationRequest> wanted = request.implementations;
  const bool by_default = wanted.empty();
  if (by_default) {
    for (const std::string& name : builtin_backends()) wanted.push_back({name, name});
  }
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

/// The probes are short. A result above them most likely means that they were disturbed.
void add_roofline(RooflineProbe& probe, const Signature& signature, bool cold, CaseResult& result) {
  constexpr int kMostTries = 6;
  const auto is_above = [](const ImplementationResult& one) {
    return one.throughput && one.throughput->roofline_percent > 100;
  };
  Roofline best;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const Roofline measured = probe.measure(signature, cold);
    best = {std::max(best.tflops, measured.tflops),
            std::max(best.bandwidth_gbs, measured.bandwidth_gbs)};
    apply_roofline(best, result);
    if (std::ranges::none_of(result.results, is_above)) return;
  }
}

}  // namespace

CompareResult compare(const CompareRequest& request, const CompareObserver& observer) {
  CpuDevice device;
  const std::vector<std::unique_ptr<Problem>> problems = plan_cases(request, device);
  validate_implementations(request.implementations);
  const Topology topology = read_topology();

  CompareResult result{
      .environment = survey_machine(topology, request.threads.value_or(topology.default_threads())),
      .timing = request.timing,
      .cases_not_run = problems.size(),
  };
  const Environment& environment = result.environment;
  result.warnings = warnings_for(environment);
  try {
    const std::vector<Contender> contenders =
        load_contenders(request, result.environment, observer);
    RooflineProbe probe(device, environment.cpus, topology.last_level_cache_bytes);
    RaceSettings settings{request.timing, environment.threads, environment.cpus};
    for (const auto& problem : problems) {
      const Signature& signature = problem->signature();
      settings.on_progress = [&](std::string_view activity, double done) {
        observer.on_progress(fmt::format("{} {} {}: {}", signature.op, signature.shape,
                                         info(signature.dtype).name, activity),
                             (static_cast<double>(result.cases.size()) + done) /
                                 static_cast<double>(problems.size()));
      };
      CaseResult& finished =
          result.cases.emplace_back(run_race(device, *problem, contenders, settings));
      --result.cases_not_run;
      if (finished.baseline) add_roofline(probe, signature, request.timing.cold_cache, finished);
      if (result.cases_not_run == 0 || (finished.has_fault() && !request.continue_on_error)) break;
      observer.on_case(result);
    }
  } catch (const Interrupted&) {
    result.interrupted = true;
  }
  return result;
}

}  // namespace opgauge
