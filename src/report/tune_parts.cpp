#include "report/tune_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "report/compare_parts.h"
#include "report/numbers.h"
#include "report/projection_parts.h"

namespace opgauge {
namespace {

std::string amount_text(double count, std::string_view noun) {
  return count < 1e15 ? count_text(std::llround(count), noun)
                      : fmt::format("{:.3g} {}s", count, noun);
}

std::string space_text(const TuneRun& run) {
  return run.is_counted ? amount_text(run.configurations, "configuration")
                        : fmt::format("about {:.2g} configurations", run.configurations);
}

std::string figure_text(const TuneRun& run, Metric metric, double time_ms) {
  const auto rate = run.rate(metric, time_ms);
  if (!rate) return format_milliseconds(time_ms);
  return format_figure(*rate) + (metric == Metric::kTflops ? " TFLOP/s" : " GB/s");
}

std::string verdict_text(const Finalist& best, const std::string& figure, bool is_tied) {
  if (best.label == kDefaultLabel) {
    return fmt::format("{}nothing is shown to beat the default, at {}", is_tied ? "a tie: " : "",
                       figure);
  }
  if (!best.speedup) return fmt::format("the best runs at {}; the default does not work", figure);
  const std::string gain =
      fmt::format("{} the speed of the default ({})", format_ratio(best.speedup->estimate),
                  format_interval(*best.speedup));
  if (best.speedup->verdict == Verdict::kFaster)
    return fmt::format("the winner has {}, at {}", gain, figure);
  if (best.speedup->verdict == Verdict::kSlower)
    return "the default stays ahead; the best has " + gain;
  return fmt::format("a tie: the best has {}, at {}", gain, figure);
}

/// Without a final race, the fastest trials.
std::vector<Finalist> leaders_of(const TuneRun& run) {
  constexpr size_t kShown = 5;
  if (!run.finalists.empty()) return run.finalists;
  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < run.trials.size(); ++i) {
    if (const auto time = run.trials[i].measurement.time_ms()) order.emplace_back(*time, i);
  }
  std::ranges::sort(order);
  order.resize(std::min(order.size(), kShown));
  std::vector<Finalist> leaders;
  leaders.reserve(order.size());
  for (const auto& [time, i] : order) {
    leaders.push_back({fmt::format("trial {}", i + 1), i,
                       settings_of(run.parameters, run.trials[i].configuration),
                       run.trials[i].measurement});
  }
  return leaders;
}

std::string value_in(const Finalist& one, const std::string& name) {
  const auto found = one.parameters.find(name);
  return found != one.parameters.end() ? found->second : "";
}

Grid::Cell standing_of(const Finalist& one, const TuneRun& run) {
  if (one.measurement.status != Status::kOk)
    return {std::string(name_of(one.measurement.status)), Style::kBad};
  if (one.trial && one.trial == run.best) return {"best", Style::kGood};
  return {one.ties_with_best ? "tie" : ""};
}

/// It shows only the parameters in which they differ.
Grid leaders_grid(const TuneRun& run, Metric metric) {
  const std::vector<Finalist> leaders = leaders_of(run);
  std::vector<std::string> names = names_of(run.parameters);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::all_of(leaders, [&](const Finalist& one) {
      return one.parameters.empty() || value_in(one, name) == value_in(leaders.back(), name);
    });
  });
  const bool has_speedups = !leaders.empty() && leaders.front().speedup;
  Grid grid{{{run.finalists.empty() ? "fastest" : "finalist"}, {""}, {"time", true}}};
  if (metric != Metric::kLatency) grid.columns.push_back({std::string(name_of(metric)), true});
  if (has_speedups)
    grid.columns.insert(grid.columns.end(), {{"speed-up", true}, {"interval", true}});
  for (const std::string& name : names) grid.columns.push_back({name, true});
  for (const Finalist& one : leaders) {
    const auto time = one.measurement.time_ms();
    auto& row = grid.rows.emplace_back(std::vector<Grid::Cell>{
        {one.label}, standing_of(one, run), {time ? format_milliseconds(*time) : ""}});
    if (metric != Metric::kLatency) row.push_back({time ? figure_text(run, metric, *time) : ""});
    if (has_speedups) row.resize(row.size() + 2);
    if (one.speedup && one.label != kDefaultLabel) {
      row[row.size() - 2] = {format_ratio(one.speedup->estimate)};
      row.back() = {format_interval(*one.speedup)};
    }
    for (const std::string& name : names) row.push_back({value_in(one, name)});
  }
  return grid;
}

Grid parameters_grid(const TuneRun& run) {
  Grid grid{{{"parameter"}, {"values"}}};
  for (const Parameter& one : run.parameters) {
    grid.rows.push_back({{one.name}, {clipped(join(one.values, ", "), 76)}});
  }
  return grid;
}

std::string effort_text(const TuneRun& run) {
  constexpr std::array kEndings{
      "", "", ": all that differ", ", until it stagnated", ", until interrupted", ""};
  std::string text =
      fmt::format("{} in {}, by the {} strategy among {}{}.",
                  count_text(std::ssize(run.trials), "trial"), format_time(run.total_time),
                  run.strategy, space_text(run), kEndings[static_cast<size_t>(run.stop)]);
  if (run.resumed > 0) text += fmt::format(" {} resumed from an earlier run.", run.resumed);
  if (run.warm_starts > 0)
    text += fmt::format(" {} suggested by earlier results.", run.warm_starts);
  return text;
}

}  // namespace

std::string run_title(const TuneRun& run) {
  const std::string size = run.sizes.size() > 1 ? fmt::format("at {} sizes", run.sizes.size())
                           : run.sizes.empty()  ? ""
                                                : run.sizes[0].shape + " " + run.sizes[0].dtype;
  return std::string(trim((run.op.empty() ? clipped(run.impl, 70) : run.op) + " " + size));
}

std::string answer(const TuneRun& run, Metric metric) {
  if (run.stop == StopReason::kDryRun) {
    return fmt::format("{}, of {}", space_text(run), amount_text(run.combinations, "combination"));
  }
  if (!run.best) return run.trials.empty() ? "nothing was tried" : "no configuration worked";
  const std::string figure = figure_text(run, metric, run.best_measurement().time_ms().value_or(0));
  if (const Finalist* best = run.finalist_for(run.best))
    return verdict_text(*best, figure, !run.labels_tied_with_best().empty());
  const auto score = run.score();
  if (!score) return fmt::format("the best so far runs at {}, unconfirmed", figure);
  return fmt::format("the best found takes {}, {}", figure,
                     *score == 1
                         ? "the least in the space"
                         : fmt::format("a score of {:.3f}", std::floor(*score * 1e3) / 1e3));
}

std::string answer(const TuneResult& result) {
  if (result.runs.size() == 1)
    return fmt::format("{}: {}.", run_title(result.runs[0]), answer(result.runs[0], result.metric));
  if (result.projection && !result.projection->is_plan)
    return projection_answer(*result.projection);
  const auto wins = std::ranges::count_if(result.runs, [](const TuneRun& run) {
    const Finalist* best = run.finalist_for(run.best);
    return best != nullptr && best->speedup && best->speedup->verdict == Verdict::kFaster;
  });
  return fmt::format("The winner beats the default in {} of {} searches.", wins,
                     result.runs.size());
}

std::vector<std::string> failures_of(const TuneRun& run) {
  std::map<Status, std::pair<int64_t, const TuneTrial*>> kinds;
  for (const TuneTrial& trial : run.trials) {
    ++kinds.try_emplace(trial.measurement.status, 0, &trial).first->second.first;
  }
  kinds.erase(Status::kOk);
  std::vector<std::string> notes;
  for (const auto& [status, kind] : kinds) {
    const auto& [count, first] = kind;
    const std::string& message = first->measurement.message;
    notes.push_back(fmt::format("{}: {}", name_of(status), count_text(count, "trial")));
    if (message.empty()) continue;
    notes.back() += fmt::format("{} {}: {}", count > 1 ? ", first" : ",",
                                describe(run.parameters, first->configuration), message);
  }
  for (const Finalist& one : run.finalists) {
    if (one.measurement.message.empty()) continue;
    notes.push_back(fmt::format("{}, in the final race: {}", one.label, one.measurement.message));
  }
  return notes;
}

std::vector<std::string> notes_of(const TuneRun& run) {
  if (run.stop == StopReason::kDryRun) return {};
  std::vector<std::string> notes;
  if (run.best)
    notes.push_back("Best: " + describe(run.parameters, run.trials[*run.best].configuration));
  if (const auto tied = run.labels_tied_with_best(); !tied.empty()) {
    notes.push_back(fmt::format("It ties with {}.", join_with_and(tied)));
  }
  if (run.is_stored) notes.emplace_back("Stored: native uses it from now on, on this machine.");
  notes.push_back(effort_text(run));
  return notes;
}

std::vector<std::string> caveats_of(const TuneResult& result) {
  std::vector<std::string> caveats = result.warnings;
  for (const TuneRun& run : result.runs) {
    for (const std::string& warning : run.warnings) {
      if (std::ranges::count(caveats, warning) == 0) caveats.push_back(warning);
    }
  }
  if (result.interrupted) caveats.emplace_back("Interrupted. The same command resumes.");
  return caveats;
}

std::vector<std::pair<std::string, std::string>> provenance(const TuneResult& result) {
  if (!result.environment) return {};
  auto facts = provenance(*result.environment, fmt::format("seed {}", result.seed));
  add_spread(result.spread, facts);
  return facts;
}

Grid grid_of(const TuneRun& run, Metric metric) {
  return run.stop == StopReason::kDryRun ? parameters_grid(run) : leaders_grid(run, metric);
}

std::string operators_text(const TuneResult& result) {
  std::vector<std::string> names;
  for (const TuneRun& run : result.runs) {
    const std::string& name = run.op.empty() ? run.impl : run.op;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return join(names, ", ");
}

}  // namespace opgauge
