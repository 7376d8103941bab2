#include "app/compare.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/accelerator.h"
#include "app/case_cache.h"
#include "app/exams.h"
#include "app/instances.h"
#include "app/kernel_profiles.h"
#include "app/lineup.h"
#include "app/profiling.h"
#include "app/race_setup.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "device/cpu_device.h"
#include "measure/oracle.h"
#include "measure/totals.h"

namespace opgauge {
namespace {

CompareResult begin_result(const CompareRequest& request, const Topology& topology) {
  CompareResult result{
      .environment = environment_for(request, topology),
      .timing = timing_for(request),
      .metric = request.instances ? request.metric.value_or(Metric::kLatency) : request.metric,
      .tolerance = request.tolerance,
      .gauges = request.gauges,
  };
  result.warnings = warnings_for(result.environment);
  if (!request.device.is_cpu() && request.instances)
    throw InputError("--instances runs only with --device cpu");
  if (request.time_limit) result.gate = Gate{*request.time_limit};
  return result;
}

std::string title_of(const Case& one) {
  return std::string(trim(fmt::format("{} {}", trim(one.op + " " + one.shape),
                                      one.dtype ? info(*one.dtype).name : "")));
}

class Comparison {
 public:
  Comparison(const CompareRequest& request, const CompareObserver& observer)
      : request_(request),
        observer_(observer),
        topology_(read_topology()),
        result_(begin_result(request, topology_)),
        placement_{result_.environment.threads, result_.environment.cpus},
        python_(request, placement_),
        discovery_(request.discovery, python_),
        plan_(plan_cases(request, device_, discovery_)),
        lineup_({request, placement_, python_, on_files_}, discovery_, observer.log),
        probe_(device_, placement_.cpus, topology_.last_level_cache_bytes) {
    validate_implementations(request);
    if (request.profile) profiler_ = find_profiler(request.profiler, observer.log);
    cache_.emplace(request, result_.environment, python_, discovery_, observer.log);
    result_.warnings.insert(result_.warnings.end(), plan_.warnings.begin(), plan_.warnings.end());
    result_.cases_not_run = plan_.cases.size();
  }

  CompareResult run() {
    try {
      std::vector<Job> jobs = prepare_jobs();
      for (Job& job : jobs) {
        finish(job.one, job.cached ? std::move(*job.cached) : measure(job));
        if (result_.cases_not_run == 0) break;
        if (result_.cases.back().has_fault() && !request_.continue_on_error) break;
        if (!job.cached) observer_.on_case(with_totals());
      }
    } catch (const Interrupted&) {
      result_.interrupted = true;
    } catch (const ReferenceFailure& failure) {
      result_.error = failure.what();
    }
    return with_totals();
  }

 private:
  struct Job {
    const Case& one;
    std::optional<CaseResult> cached;
    Exam exam;
    std::vector<std::string> warnings;
  };

  /// Whatever is wrong with any case shows here, before time is spent on the others.
  std::vector<Job> prepare_jobs() {
    std::vector<Job> jobs;
    jobs.reserve(plan_.cases.size());
    for (const Case& one : plan_.cases) {
      Job& job = jobs.emplace_back(
          Job{one, cache_ ? cache_->find(one, result_.environment) : std::nullopt});
      if (job.cached) continue;
      observer_.on_progress(one.problem ? "preparing" : title_of(one) + ": reading", 0);
      if (!metering_) metering_ = open_device(request_, python_, on_files_, result_.environment);
      job.exam = make_exam(one, request_, python_, on_files_, job.warnings);
    }
    return jobs;
  }

  CaseResult measure(const Job& job) {
    const Signature& signature = job.exam.signature;
    const std::string title = title_of(job.one);
    const auto show = [&](std::string_view activity, double done) {
      observer_.on_progress(fmt::format("{}: {}", title, activity),
                            (static_cast<double>(result_.cases.size()) + done) /
                                static_cast<double>(plan_.cases.size()));
    };
    observer_.log(LogLevel::kInfo, title + ": measuring");
    show("compiling and loading", 0);
    RaceSettings settings = race_settings(request_, placement_, probe_, job.exam);
    settings.ranks = result_.metric.has_value();
    settings.metering = metering_.value_or(Metering{});
    settings.on_progress = show;
    if (profiler_) settings.profile = std::bind_front(profile_worker, *profiler_);
    CaseResult result = race_patiently(
        job.exam, lineup_.contenders_for(job.one, signature, result_.environment), settings);
    result.warnings.insert(result.warnings.begin(), job.warnings.begin(), job.warnings.end());
    if (cache_) cache_->keep(job.one, result, result_.environment);
    return result;
  }

  /// Times pair only within a race, so one busy implementation repeats the whole of it.
  CaseResult race_patiently(const Exam& exam, std::vector<Contender> contenders,
                            const RaceSettings& settings) {
    std::map<std::string, int64_t> retries;
    for (int64_t attempt = 0;; ++attempt) {
      CaseResult result =
          request_.instances
              ? race_instances(device_, exam, {contenders.begin(), contenders.end() - 1},
                               contenders.back(), settings)
              : run_race(device_, exam, contenders, settings);
      for (ImplementationResult& one : result.results) one.retries = retries[one.impl];
      if (attempt == request_.retries.most ||
          std::ranges::none_of(result.results, &ImplementationResult::was_busy)) {
        return result;
      }
      for (const ImplementationResult& one : result.results) {
        const auto contender = std::ranges::find(contenders, one.impl, &Contender::label);
        if (one.was_busy) {
          observer_.log(LogLevel::kWarning,
                        fmt::format("{} met a busy device; retry {} of {} in {:g} s", one.impl,
                                    ++retries[one.impl], request_.retries.most,
                                    request_.retries.delay.count()));
        } else if (one.status != Status::kOk && contender != contenders.end()) {
          contender->fault = Fault(one.status, one.message);  // It gets no second chance.
        }
      }
      sleep_for(request_.retries.delay);
    }
  }

  void finish(const Case& one, CaseResult finished) {
    if (finished.cache_age) observer_.log(LogLevel::kInfo, title_of(one) + ": found in the cache");
    finished.part = one.part;
    for (const ImplementationResult& entry : finished.results) {
      if (result_.gate && entry.timing && entry.timing->median > result_.gate->limit) {
        result_.gate->over.push_back({result_.cases.size(), entry.impl, entry.timing->median});
      }
    }
    result_.cases.push_back(std::move(finished));
    --result_.cases_not_run;
  }

  const CompareResult& with_totals() {
    const std::span<const CaseResult> finished = result_.cases;
    const std::vector<Case>& planned = plan_.cases;
    result_.totals.clear();
    for (size_t first = 0, end = 0; first < finished.size() && planned[first].part; first = end) {
      while (end < finished.size() && planned[end].total == planned[first].total) ++end;
      result_.totals.push_back(total_of(finished.subspan(first, end - first)));
    }
    return result_;
  }

  const CompareRequest& request_;
  const CompareObserver& observer_;
  CpuDevice device_;
  Topology topology_;
  CompareResult result_;
  Placement placement_;
  std::optional<CaseCache> cache_;
  FileSink on_files_ = [this](const std::vector<std::string>& files) {
    if (cache_) cache_->note_files(files);
  };
  Python python_;
  Discovery discovery_;
  Plan plan_;
  Lineup lineup_;
  RooflineProbe probe_;
  std::optional<Metering> metering_;
  std::optional<Profiler> profiler_;
};

}  // namespace

CompareResult compare(const CompareRequest& request, const CompareObserver& observer) {
  return Comparison(request, observer).run();
}

}  // namespace opgauge
