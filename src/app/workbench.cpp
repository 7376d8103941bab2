#include "app/workbench.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/accelerator.h"
#include "app/exams.h"
#include "app/instances.h"
#include "app/survey.h"
#include "app/turn_taking.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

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
    throw InputError("cuda_time needs an accelerator's events: give --device cuda, hip or npu");
  }
  return timing;
}

CompareResult begin_result(const CompareRequest& request, const Topology& topology) {
  CompareResult result{
      .environment = environment_for(request, topology),
      .timing = timing_for(request),
      .metric = request.instances ? request.metric.value_or(Metric::kLatency) : request.metric,
      .tolerance = request.tolerance,
      .gauges = request.gauges,
  };
  result.warnings = warnings_for(result.environment);
  if (request.time_limit || request.gate.slowdown)
    result.gate = Gate{.limit = request.time_limit, .options = request.gate};
  return result;
}

}  // namespace

Workbench::Workbench(const CompareRequest& request, const CompareObserver& observer,
                     FileSink on_files)
    : request_(request),
      observer_(observer),
      on_files_(std::move(on_files)),
      topology_(read_topology()),
      result_(begin_result(request, topology_)),
      placement_{result_.environment.threads, result_.environment.cpus},
      python_(request, placement_),
      discovery_(request.discovery, python_),
      plan_(plan_cases(request, device_, python_, discovery_)),
      lineup_(loader(), discovery_, observer.log),
      probe_(device_, placement_.cpus, topology_.last_level_cache_bytes) {
  validate_implementations(request);
  result_.warnings.insert(result_.warnings.end(), plan_.warnings.begin(), plan_.warnings.end());
  result_.projection = plan_.projection;
}

Turn Workbench::take_turn(Turn::Use use) const {
  return opgauge::take_turn(request_.device.name,
                            request_.timing.check_only ? Turn::Use::kPreparing : use, observer_.log,
                            observer_.on_progress);
}

void Workbench::open() {
  if (metering_) return;
  const Turn turn = take_turn(Turn::Use::kPreparing);
  metering_ = open_device(request_, python_, on_files_, observer_.log, result_.environment);
}

Exam Workbench::exam_for(const Case& one, std::vector<std::string>& warnings) {
  open();
  std::optional<Turn> turn;
  if (!one.problem) turn = take_turn(Turn::Use::kPreparing);
  return make_exam(one, request_, python_, on_files_, warnings);
}

std::vector<Contender> Workbench::contenders_for(const Case& one, const Exam& exam) {
  const Turn turn = take_turn(Turn::Use::kPreparing);
  return lineup_.contenders_for(one, exam.signature, result_.environment);
}

RaceSettings Workbench::settings_for(const Exam& exam) {
  RaceSettings settings{.timing = result_.timing,
                        .threads = placement_.threads,
                        .cpus = placement_.cpus,
                        .device = request_.device};
  if (request_.device.is_cpu()) {
    settings.measure_roofline = [this, &exam](const CaseResult& so_far) {
      return probe_.measure(so_far, exam.signature, request_.timing.cold_cache);
    };
  }
  settings.ranks = result_.metric.has_value();
  settings.metering = metering_.value_or(Metering{});
  return settings;
}

/// Times pair only within a race, so one busy implementation repeats the whole of it.
CaseResult Workbench::race(const Exam& exam, std::vector<Contender> contenders,
                           const RaceSettings& settings) {
  std::map<std::string, int64_t> retries;
  for (Retrier patience = retrier();;) {
    std::optional<Turn> turn = take_turn(Turn::Use::kTiming);
    CaseResult result =
        request_.instances
            ? race_instances(device_, exam, {contenders.begin(), contenders.end() - 1},
                             contenders.back(), settings)
            : run_race(device_, exam, contenders, settings);
    turn.reset();
    std::vector<std::string> busy;
    for (ImplementationResult& one : result.results) {
      one.retries = retries[one.impl];
      const auto contender = std::ranges::find(contenders, one.impl, &Contender::label);
      if (one.was_busy) {
        busy.push_back(one.impl);
        ++retries[one.impl];
      } else if (one.status != Status::kOk && contender != contenders.end()) {
        contender->fault = Fault(one.status, one.message);  // It gets no second chance.
      }
    }
    if (busy.empty() || !patience.goes_on_after(join_with_and(busy) + " met a busy device"))
      return result;
  }
}

}  // namespace opgauge
