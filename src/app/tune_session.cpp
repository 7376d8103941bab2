#include "app/tune_session.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/history.h"
#include "app/profile_cases.h"
#include "app/shards.h"
#include "app/turn_taking.h"
#include "app/winners.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/wording.h"
#include "cluster/merge.h"

namespace opgauge {
namespace {

/// Those that steer compilers, libraries and devices. With all others, a new shell could not
/// resume.
std::string telling_variables() {
  return join(environment_entries({"CC=", "CXX=", "CPATH=", "CFLAGS=", "CXXFLAGS=", "LD_",
                                   "PYTHONPATH=", "OMP_", "MKL_", "DNNL_", "ONEDNN_", "OPENBLAS_",
                                   "TRITON_", "CUDA_", "HIP_", "ROCR_", "ASCEND_"}),
              "\n");
}

/// The part of a budget of time that is kept for the final race.
Seconds finals_share(Seconds budget, Seconds max_time, size_t sizes) {
  return std::min(budget / 3, (max_time + Seconds(2)) * sizes);
}

/// The runs follow the rows, with one size each or one run for all.
void add_winners(const std::vector<TuneRun>& runs, Projection& projection) {
  size_t next = 0;
  for (const TuneRun& run : runs) {
    const Finalist* best = run.finalist_for(run.best);
    const Finalist* usual = run.finalist_called(kDefaultLabel);
    for (size_t size = 0; size < run.sizes.size(); ++size) {
      Projection::Row& row = projection.rows.at(next++);
      if (best == nullptr || usual == nullptr || !best->speedup) continue;
      Projection::Winner& winner = row.winner.emplace(
          Projection::Winner{run.impl, run.impl, best->parameters, "its default"});
      winner.baseline_time = Seconds(usual->measurement.times_ms.at(size) / 1e3);
      if (best->speedup->verdict != Verdict::kFaster) continue;
      winner.speedup = best->speedups.at(size);
      winner.low = winner.speedup * best->speedup->low / best->speedup->estimate;
      winner.high = winner.speedup * best->speedup->high / best->speedup->estimate;
    }
  }
}

}  // namespace

TuneSession::TuneSession(const TuneRequest& request, const TuneObserver& observer)
    : request_(request),
      observer_(observer),
      journal_(observer.log),
      result_{.metric = request.problem.metric.value_or(Metric::kLatency),
              .seed = request.problem.timing.seed} {
  if (!request.strategy.empty()) tune::strategy_named(request.strategy);
  if (!request.space.empty()) {
    result_.warnings = space_file_.emplace(tune::read_space_file(request.space)).warnings;
  }
  if (!request.resume.empty()) {
    SavedResult saved = read_saved_result(request.resume);
    auto* tuning = std::get_if<TuneResult>(&saved);
    if (tuning == nullptr)
      throw InputError("--resume: " + request.resume + " is no result of tune");
    resumed_ = std::move(*tuning);
  }
  for (const std::string& file : request.warm_starts) {
    for (tune::Recording& recording : tune::read_recordings(file)) {
      std::ranges::move(recording.warnings, std::back_inserter(result_.warnings));
      earlier_.emplace_back(file, std::move(recording));
    }
  }
}

TuneResult TuneSession::finish() {
  const CompareRequest& problem = request_.problem;
  const Environment environment = result_.environment.value_or(Environment());
  if (problem.shard) {
    std::string identity =
        fmt::format("{} {}/{}", result_.seed, request_.round.index, request_.round.count);
    for (const TuneRun& run : result_.runs) identity += search_name(run);
    result_.spread = shard_here({*problem.shard, identity}, environment);
  } else if (request_.finals_only && resumed_) {
    result_.spread.nodes = resumed_->spread.nodes;
    const Node here = node_here(environment);
    if (std::ranges::count(result_.spread.nodes, here) == 0) result_.spread.nodes.push_back(here);
    result_.warnings.push_back(unlike_nodes_warning(result_.spread.nodes));
    std::erase(result_.warnings, "");
  }
  if (result_.projection) {
    result_.projection->is_plan = problem.dry_run || problem.shard;
    add_winners(result_.runs, *result_.projection);
    std::ranges::move(projection_warnings(*result_.projection, environment),
                      std::back_inserter(result_.warnings));
  }
  return std::move(result_);
}

void TuneSession::expect_runs(size_t count) {
  expected_runs_ = count;
  if (count == 1 || request_.single_run_format.empty()) return;
  throw InputError(
      fmt::format("a {} file holds one search, and here are {}: give one --shape and "
                  "one --dtype, or --one-kernel",
                  request_.single_run_format, count));
}

TuneRun& TuneSession::add_run(const tune::Space& space, std::string op, std::string impl,
                              std::vector<TuneRun::Size> sizes) {
  TuneRun run = tune::run_in(space);
  run.op = std::move(op);
  run.impl = std::move(impl);
  run.sizes = std::move(sizes);
  if (result_.metric != Metric::kLatency && !run.rate(result_.metric, 1)) {
    throw InputError(fmt::format("--metric {}: the work of a call is not known here; use latency",
                                 name_of(result_.metric)));
  }
  return result_.runs.emplace_back(std::move(run));
}

void TuneSession::show(std::string_view activity, double done) const {
  const TuneRun& run = result_.runs.back();
  const std::string shape = run.sizes.size() == 1 ? run.sizes[0].shape : "";
  const std::string title(trim(run.op + " " + shape));
  observer_.on_progress(
      title.empty() ? std::string(activity) : fmt::format("{}: {}", title, activity),
      (static_cast<double>(result_.runs.size() - 1) + done) / static_cast<double>(expected_runs_));
}

tune::SearchPlan TuneSession::plan_for(const tune::Space& space, tune::WarmStart& warm_start) {
  std::string name = request_.strategy;
  Budget budget = request_.budget;
  if (space_file_ && name.empty()) name = space_file_->strategy;
  if (space_file_ && !budget.is_given()) budget = space_file_->budget;
  const tune::StrategyKind& strategy = tune::strategy_named(name.empty() ? "model" : name);
  if (!earlier_.empty() && !strategy.learns) {
    throw InputError(fmt::format("--warm-start: the {} strategy learns nothing", strategy.name));
  }
  for (const auto& [file, recording] : earlier_) {
    if (warm_start.add(recording)) continue;
    throw InputError(fmt::format("--warm-start {}: it has no time for any of {}", file,
                                 join(names_of(space.axes().parameters()), ", ")));
  }
  return {.strategy = strategy,
          .seed = result_.seed,
          .most_trials = tune::trials_allowed(budget, strategy, space),
          .most_time = budget.time};
}

void TuneSession::replay(const tune::Space& space, tune::Subject& subject) {
  const Seconds start = monotonic_time();
  tune::WarmStart warm_start(space);
  tune::SearchPlan plan = plan_for(space, warm_start);
  plan.suggested = warm_start.suggestions();
  plan.on_trial = [&](const tune::Point&, const Measurement&, double done) {
    show("replaying", done);
  };
  tune::search(space, subject, plan, result_.runs.back());
  result_.runs.back().total_time = monotonic_time() - start;
  throw_if_interrupted();
}

std::string TuneSession::search_key(const Job& job, const tune::SearchPlan& plan) const {
  const CompareRequest& problem = request_.problem;
  std::vector<std::string> parts = names_of(job.space.axes().parameters());
  std::ranges::sort(parts);
  for (const TuneRun::Size& size : result_.runs.back().sizes)
    parts.push_back(size.shape + size.dtype);
  parts.push_back(fmt::format(
      "{} {} {} {} {} {}", plan.strategy.name, plan.seed, problem.timing.timeout.count(),
      name_of(problem.timing.timer.value_or(Timer::kWall)), problem.tolerance.relative.value_or(-1),
      problem.tolerance.absolute.value_or(-1)));
  const Environment environment = result_.environment.value_or(Environment());
  parts.insert(parts.end(), {job.family, job.identity, machine_key(problem, environment),
                             environment.cuda.value_or(""), environment.rocm.value_or(""),
                             environment.cann.value_or(""), telling_variables()});
  return join(parts, std::string_view("\0", 1));
}

/// Nothing if it is known not to work.
std::optional<Finalist> TuneSession::default_entrant(const Job& job,
                                                     const tune::SearchPlan& plan) const {
  if (!plan.first) return Finalist{kDefaultLabel};
  const std::vector<TuneTrial>& trials = result_.runs.back().trials;
  const auto trial = std::ranges::find(trials, job.space.axes().configuration_of(*plan.first),
                                       &TuneTrial::configuration);
  Finalist entrant{.label = kDefaultLabel, .parameters = job.space.axes().settings_of(*plan.first)};
  if (trial == trials.end()) return entrant;
  if (trial->measurement.status != Status::kOk) return std::nullopt;
  entrant.trial = trial - trials.begin();
  return entrant;
}

void TuneSession::resume_from_file(const tune::Space& space, tune::SearchPlan& plan) const {
  const TuneRun& run = result_.runs.back();
  const size_t index = result_.runs.size() - 1;
  if (!resumed_ || index >= resumed_->runs.size() ||
      search_name(resumed_->runs[index]) != search_name(run)) {
    throw InputError(
        fmt::format("--resume: {} is of another operator, size or space", request_.resume));
  }
  for (const TuneTrial& trial : resumed_->runs[index].trials) {
    const auto point = space.find(settings_of(run.parameters, trial.configuration));
    const size_t times = trial.measurement.times_ms.size();
    if (point && (times == 0 || times == std::max<size_t>(1, run.sizes.size())))
      plan.resumed.emplace_back(*point, trial.measurement);
  }
}

/// Shards keep out of the store, which a shared file system may not be able to lock.
void TuneSession::take_up_trials(const Job& job, tune::SearchPlan& plan,
                                 tune::WarmStart& warm_start) {
  const std::optional<Shard>& shard = request_.problem.shard;
  if (resumed_) resume_from_file(job.space, plan);
  if (request_.finals_only) plan.most_trials = std::ssize(plan.resumed);
  if (shard) tune::share_out(*shard, request_.round, job.space, plan);
  if (resumed_ || shard) return;
  plan.resumed = journal_.open(store_folder(request_.problem), search_key(job, plan), job.family,
                               job.space, request_.fresh);
  if (!request_.fresh) journal_.add_relatives(warm_start);
}

void TuneSession::measure(const Job& job) {
  const Seconds start = monotonic_time();
  TuneRun& run = result_.runs.back();
  tune::WarmStart warm_start(job.space);
  tune::SearchPlan plan = plan_for(job.space, warm_start);
  run.stop = StopReason::kInterrupted;
  show("checking the default", 0);
  const std::unique_ptr<tune::LiveSubject> subject = taking_turns(
      [this](Turn::Use use) {
        return take_turn(request_.problem.device.name, use, observer_.log, observer_.on_progress);
      },
      job.make_subject());
  if (job.own_default) {
    plan.first = *job.own_default;
  } else if (space_file_ && space_file_->default_point) {
    plan.first = space_file_->default_point;
  } else if (!subject->has_own_default()) {
    plan.first = job.space.first();
  }

  take_up_trials(job, plan, warm_start);
  plan.suggested = warm_start.suggestions();
  const size_t sizes = std::max<size_t>(1, run.sizes.size());
  tune::FinalsPlan finals{.stored_winner = job.stored_winner,
                          .max_time = request_.problem.timing.max_time};
  const bool has_finals = !request_.problem.shard;
  if (plan.most_time && has_finals) {
    const Seconds kept = finals_share(*plan.most_time, finals.max_time, sizes);
    *plan.most_time -= kept + (monotonic_time() - start);
    finals.time_allowed = kept;
    finals.max_time = std::min(finals.max_time, 0.7 * kept / sizes);
  }
  plan.on_resume = [&] { subject->resume(run); };
  plan.on_trial = [&](const tune::Point& point, const Measurement& measurement, double done) {
    const Settings parameters = job.space.axes().settings_of(point);
    journal_.add(parameters, measurement);
    const auto time = measurement.time_ms();
    observer_.log(LogLevel::kInfo,
                  fmt::format("trial {}, {}: {}", run.trials.size(), format_settings(parameters),
                              time ? duration_text(*time * 1e6) : name_of(measurement.status)));
    const auto best = run.best ? run.best_measurement().time_ms() : std::nullopt;
    show(fmt::format("trial {}{}", run.trials.size(),
                     best ? ", best " + duration_text(*best * 1e6) : ""),
         0.8 * std::min(1.0, done));
  };
  tune::search(job.space, *subject, plan, run);
  run.total_time = monotonic_time() - start;
  throw_if_interrupted();
  if (!run.best || !has_finals) return;
  show("final race", 0.8);
  finals.default_entrant = default_entrant(job, plan);
  tune::hold_finals(*subject, finals, run);
  run.total_time = monotonic_time() - start;
}

}  // namespace opgauge
