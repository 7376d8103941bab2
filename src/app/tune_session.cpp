#include "app/tune_session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/winners.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/wording.h"

namespace opgauge {
namespace {

/// Those that steer compilers, libraries and devices. With all others, a new shell could not
/// resume.
std::string telling_variables() {
  constexpr std::array kStarts{
      "CC=",         "CXX=",  "CPATH=", "CFLAGS=", "CXXFLAGS=", "LD_",
      "PYTHONPATH=", "OMP_",  "MKL_",   "DNNL_",   "ONEDNN_",   "OPENBLAS_",
      "TRITON_",     "CUDA_", "HIP_",   "ROCR_",   "ASCEND_"};
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::any_of(kStarts, [&](const char* start) { return text.starts_with(start); })) {
      entries.emplace_back(text);
    }
  }
  std::ranges::sort(entries);
  return join(entries, "\n");
}

/// The part of a budget of time that is kept for the final race.
Seconds finals_share(Seconds budget, Seconds max_time, size_t sizes) {
  return std::min(budget / 3, (max_time + Seconds(2)) * sizes);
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
  for (const std::string& file : request.warm_starts) {
    for (tune::Recording& recording : tune::read_recordings(file)) {
      std::ranges::move(recording.warnings, std::back_inserter(result_.warnings));
      earlier_.emplace_back(file, std::move(recording));
    }
  }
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

void TuneSession::measure(const Job& job) {
  const Seconds start = monotonic_time();
  TuneRun& run = result_.runs.back();
  tune::WarmStart warm_start(job.space);
  tune::SearchPlan plan = plan_for(job.space, warm_start);
  run.stop = StopReason::kInterrupted;
  show("checking the default", 0);
  const std::unique_ptr<tune::LiveSubject> subject = job.make_subject();
  if (job.own_default) {
    plan.first = *job.own_default;
  } else if (space_file_ && space_file_->default_point) {
    plan.first = space_file_->default_point;
  } else if (!subject->has_own_default()) {
    plan.first = job.space.first();
  }

  plan.resumed = journal_.open(store_folder(request_.problem), search_key(job, plan), job.family,
                               job.space, request_.fresh);
  if (!request_.fresh) journal_.add_relatives(warm_start);
  plan.suggested = warm_start.suggestions();
  const size_t sizes = std::max<size_t>(1, run.sizes.size());
  tune::FinalsPlan finals{.stored_winner = job.stored_winner,
                          .max_time = request_.problem.timing.max_time};
  if (plan.most_time) {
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
  if (!run.best) return;
  show("final race", 0.8);
  finals.default_entrant = default_entrant(job, plan);
  tune::hold_finals(*subject, finals, run);
  run.total_time = monotonic_time() - start;
}

}  // namespace opgauge
