#include "app/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/case_cache.h"
#include "app/checkouts.h"
#include "app/contest.h"
#include "app/kernel_profiles.h"
#include "app/profile_cases.h"
#include "app/profiling.h"
#include "app/shards.h"
#include "app/workbench.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"
#include "measure/oracle.h"
#include "measure/totals.h"

namespace opgauge {
namespace {

/// The chance that a gate trips on code that is no slower than it allows, over the whole run.
constexpr double kGateError = 0.01;

/// A second race may take this many times --max-time: few cases need one, and it decides.
constexpr double kRecheckPatience = 4;

void refuse_conflicts(const CompareRequest& request) {
  const bool gates = request.gate.slowdown || request.time_limit;
  if (request.gate.fails_if_unclear && !request.gate.slowdown) {
    throw InputError("--fail-if-unclear needs --fail-if-slower");
  }
  if (request.timing.check_only && (gates || request.instances || request.profile)) {
    throw InputError("--check-only times nothing, so it takes no gate, --instances or --profile");
  }
  if (request.gate.slowdown && request.instances) {
    throw InputError("--fail-if-slower takes no --instances");
  }
  if (!request.candidates.directory.empty() && (gates || request.instances || request.profile)) {
    throw InputError("--candidates takes no gate, --instances or --profile");
  }
  if (!request.candidates.directory.empty() && (request.from.is_given() || request.shard)) {
    throw InputError("--candidates takes no --from, --shard or --slurm");
  }
  if (request.dry_run && !request.from.is_given()) throw InputError("--dry-run needs --from");
  if (request.candidates.directory.empty() &&
      (request.candidates.memory_bytes || request.candidates.time || !request.candidates.resumes)) {
    throw InputError("--candidate-memory, --candidate-time and --fresh are for --candidates");
  }
}

bool is_suspect(const ImplementationResult& one) {
  return one.gate && one.gate->outcome != GateOutcome::kPassed;
}

class Comparison {
 public:
  Comparison(const CompareRequest& request, const CompareObserver& observer)
      : request_(request),
        observer_(observer),
        bench_(request, observer,
               [this](const std::vector<std::string>& files) {
                 if (cache_) cache_->note_files(files);
               }),
        result_(bench_.result()) {
    if (request.profile) profiler_ = find_profiler(request.profiler, observer.log);
    cache_.emplace(request, result_.environment, bench_.python(), bench_.discovery(), observer.log);
    for (size_t place = 0; place < bench_.cases().size(); ++place) {
      if (shard_.has(place)) places_.push_back(static_cast<int64_t>(place));
    }
    result_.cases_not_run = places_.size();
    for (const ImplementationRequest& one : request.implementations) targets_[one.label] = one.what;
    if (auto& projection = result_.projection)
      projection->is_plan = request.dry_run || request.timing.check_only;
  }

  CompareResult run() {
    try {
      if (request_.dry_run) result_.cases_not_run = 0;
      if (request_.shard) bench_.open();  // Even one with no case tells its device.
      std::vector<Job> jobs = request_.dry_run ? std::vector<Job>() : prepare_jobs();
      for (Job& job : jobs) {
        finish(job.one, job.cached ? std::move(*job.cached) : measure(job));
        if (result_.cases_not_run == 0) break;
        if (result_.cases.back().has_fault() && !request_.continue_on_error) break;
        if (!job.cached) observer_.on_case(summed_up());
      }
      recheck_suspects(jobs);
    } catch (const Interrupted&) {
      result_.interrupted = true;
    } catch (const ReferenceFailure& failure) {
      result_.error = failure.what();
    }
    if (result_.projection && !request_.shard) {
      std::ranges::move(projection_warnings(*result_.projection, result_.environment),
                        std::back_inserter(result_.warnings));
    }
    return summed_up();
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
    jobs.reserve(places_.size());
    for (const int64_t place : std::exchange(places_, {})) {
      const Case& one = bench_.cases()[place];
      Job job{one, cache_ ? cache_->find(one, result_.environment) : std::nullopt};
      if (!job.cached && !prepare(job, place)) continue;
      jobs.push_back(std::move(job));
      places_.push_back(place);
    }
    return jobs;
  }

  /// A profile's case that cannot run is no mistake of the user's, and is only left out.
  bool prepare(Job& job, int64_t place) {
    observer_.on_progress(job.one.problem ? "preparing" : job.one.title() + ": reading", 0);
    bench_.open();
    try {
      job.exam = bench_.exam_for(job.one, job.warnings);
      return true;
    } catch (const InputError& error) {
      if (!result_.projection) throw;
      result_.projection->rows[place].obstacle = lines_of(error.what()).at(0);
      --result_.cases_not_run;
      return false;
    }
  }

  CaseResult measure(const Job& job) {
    observer_.log(LogLevel::kInfo, job.one.title() + ": measuring");
    RaceSettings settings = bench_.settings_for(job.exam);
    if (request_.gate.slowdown) settings.gate = GateRule{*request_.gate.slowdown};
    CaseResult result = race(job, settings);
    // Only a second race can trip the gate.
    for (ImplementationResult& one : result.results) {
      if (one.gate && is_suspect(one)) one.gate->outcome = GateOutcome::kUnclear;
    }
    if (cache_) cache_->keep(job.one, result, result_.environment);
    return result;
  }

  CaseResult race(const Job& job, RaceSettings settings) {
    settings.on_progress = [&](std::string_view activity, double done) {
      observer_.on_progress(fmt::format("{}: {}", job.one.title(), activity),
                            std::min(1.0, (static_cast<double>(result_.cases.size()) + done) /
                                              static_cast<double>(places_.size())));
    };
    settings.on_progress("compiling and loading", 0);
    if (profiler_) settings.profile = std::bind_front(profile_worker, *profiler_);
    const std::vector<Contender> contenders = bench_.contenders_for(job.one, job.exam);
    for (const Contender& one : contenders) targets_[one.label] = one.what;
    CaseResult result = bench_.race(job.exam, contenders, settings);
    result.warnings.insert(result.warnings.begin(), job.warnings.begin(), job.warnings.end());
    return result;
  }

  /// Last, with new workers and values, so that what made a case look slow has had time to pass.
  /// This evidence is new, and so the suspects alone share the chance of a false alarm.
  void recheck_suspects(const std::vector<Job>& jobs) {
    int64_t suspects = 0;
    for (const CaseResult& one : result_.cases)
      suspects += std::ranges::count_if(one.results, is_suspect);
    for (size_t i = 0; i < result_.cases.size(); ++i) {
      CaseResult& first = result_.cases[i];
      if (first.has_fault() || std::ranges::none_of(first.results, is_suspect)) continue;
      observer_.log(LogLevel::kInfo, first.title() + ": measuring again, for the gate");
      RaceSettings settings = bench_.settings_for(jobs[i].exam);
      settings.gate = {request_.gate.slowdown.value_or(0),
                       kGateError / static_cast<double>(suspects * shard_.count)};
      settings.timing.seed = Random(settings.timing.seed).next();
      settings.timing.max_time *= kRecheckPatience;
      CaseResult second = race(jobs[i], settings);
      for (size_t lane = 0; lane < std::min(first.results.size(), second.results.size()); ++lane) {
        if (!is_suspect(first.results[lane])) second.results[lane].gate = first.results[lane].gate;
      }
      second.part = first.part;
      first = std::move(second);
      project(i);
    }
  }

  void finish(const Case& one, CaseResult finished) {
    if (finished.cache_age) observer_.log(LogLevel::kInfo, one.title() + ": found in the cache");
    finished.part = one.part;
    result_.cases.push_back(std::move(finished));
    --result_.cases_not_run;
    project(result_.cases.size() - 1);
  }

  void project(size_t index) {
    if (!result_.projection) return;
    std::optional<Projection::Winner>& winner = result_.projection->rows[places_[index]].winner;
    winner = winner_of(result_.cases[index]);
    if (winner) winner->what = targets_.try_emplace(winner->impl, winner->impl).first->second;
  }

  /// All that must be the same for shards to be of one run.
  std::string identity() const {
    std::vector<std::string> parts;
    for (const Case& one : bench_.cases()) parts.push_back(one.title());
    for (const ImplementationRequest& one : request_.implementations)
      parts.push_back(one.label + " " + format_settings(one.parameters));
    parts.push_back(fmt::format("{} {} {} {} {}", request_.timing.seed, request_.timing.cold_cache,
                                request_.timing.check_only, request_.gate.slowdown.value_or(-1),
                                request_.instances));
    return join(parts, "\n");
  }

  const CompareResult& summed_up() {
    const std::span finished = std::span(places_).first(result_.cases.size());
    std::vector<int64_t> in_total;
    for (const int64_t place : finished)
      in_total.push_back(static_cast<int64_t>(bench_.cases()[place].total));
    sum_up(result_, in_total);
    if (!request_.shard) return result_;
    ShardMark mark{shard_, identity(), std::ssize(bench_.cases())};
    mark.places = {finished.begin(), finished.end()};
    mark.in_total = in_total;
    result_.spread = shard_here(std::move(mark), result_.environment);
    return result_;
  }

  const CompareRequest& request_;
  const CompareObserver& observer_;
  std::optional<CaseCache> cache_;
  Workbench bench_;
  CompareResult& result_;
  std::optional<Profiler> profiler_;
  Shard shard_ = request_.shard.value_or(Shard());
  std::vector<int64_t> places_;  ///< Of its own cases in the plan.
  Settings targets_;             ///< What each label stands for.
};

}  // namespace

size_t count_cases(CompareRequest request, const Log& log) {
  request.shard = Shard();
  refuse_conflicts(request);
  const CompareRequest resolved = with_checkouts(with_profile(request, log));
  const CompareObserver observer{.log = log};
  return Workbench(resolved, observer, ignore_files).cases().size();
}

CompareResult compare(const CompareRequest& request, const CompareObserver& observer) {
  refuse_conflicts(request);
  const CompareRequest resolved = with_checkouts(with_profile(request, observer.log));
  return resolved.candidates.directory.empty() ? Comparison(resolved, observer).run()
                                               : hold_contest(resolved, observer);
}

}  // namespace opgauge
