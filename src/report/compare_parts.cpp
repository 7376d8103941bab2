#include "report/compare_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/gate_parts.h"
#include "report/numbers.h"
#include "report/projection_parts.h"

namespace opgauge {
namespace {

Grid::Cell verdict_cell(const std::optional<Speedup>& speedup, bool is_baseline) {
  if (is_baseline) return {"baseline"};
  const Verdict verdict = speedup ? speedup->verdict : Verdict::kUnclear;
  return {std::string(name_of(verdict)), style_of(verdict)};
}

/// The verdict, the speed-up and its interval.
std::vector<Grid::Cell> comparison(const std::string& impl, const std::optional<Speedup>& speedup,
                                   bool is_baseline) {
  const Grid::Cell verdict = verdict_cell(speedup, is_baseline);
  const bool compared = speedup && !is_baseline;
  return {{impl},
          verdict,
          {compared ? format_ratio(speedup->estimate) : "", verdict.style},
          {compared ? format_interval(*speedup) : ""}};
}

std::vector<Grid::Cell> result_row(const ImplementationResult& result, bool is_baseline,
                                   Metric metric) {
  if (result.status != Status::kOk) {
    return {
        {result.impl},
        {std::string(name_of(result.status)), is_fault(result.status) ? Style::kBad : Style::kDim}};
  }
  if (!result.timing) return {{result.impl}, {"right", Style::kGood}};
  std::vector<Grid::Cell> row = comparison(result.impl, result.speedup, is_baseline);
  if (!result.throughput) return row;

  const auto stress = [&](Metric own) { return own == metric ? Style::kBold : Style::kPlain; };
  const auto share = result.throughput->roofline_percent;
  row.insert(row.end(),
             {
                 {format_time(result.timing->median), stress(Metric::kLatency)},
                 {format_time(result.timing->minimum)},
                 {format_time(result.timing->p95)},
                 {result.throughput->tflops > 0 ? format_figure(result.throughput->tflops) : "",
                  stress(Metric::kTflops)},
                 {format_figure(result.throughput->bandwidth_gbs), stress(Metric::kBandwidth)},
                 {share ? fmt::format("{:.0f}%", *share) : ""},
             });
  return row;
}

/// A column for each gauge that gave any value. The time has one already.
void add_readings(const CaseResult& result, Grid& grid) {
  constexpr std::array kTitles{"", "calls/s", "MB", "W", "CPU %", "NPU %", "GPU %"};
  const std::vector<const ImplementationResult*> rows = result.by_rank();
  for (size_t gauge = 1; gauge < kTitles.size(); ++gauge) {
    const size_t column = grid.columns.size();
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const Reading& reading : rows[row]->readings) {
        if (reading.gauge != static_cast<Gauge>(gauge) || !reading.value) continue;
        grid.columns.resize(column + 1, {kTitles[gauge], true});
        grid.rows[row].resize(column);
        grid.rows[row].push_back({format_figure(*reading.value)});
      }
    }
  }
}

void add_gate_outcomes(const CaseResult& result, Grid& grid) {
  const size_t column = grid.columns.size();
  const std::vector<const ImplementationResult*> rows = result.by_rank();
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::optional<GateFinding>& finding = rows[row]->gate;
    if (!finding) continue;
    grid.columns.resize(column + 1, {"gate"});
    grid.rows[row].resize(column);
    grid.rows[row].push_back(gate_cell(finding->outcome));
  }
}

bool was_only_checked(const CaseResult& result) {
  return std::ranges::any_of(result.results, [](const ImplementationResult& one) {
    return one.status == Status::kOk && !one.timing;
  });
}

void drop_column(std::string_view title, Grid& grid) {
  const auto column =
      std::ranges::find(grid.columns, title, &Grid::Column::title) - grid.columns.begin();
  grid.columns.erase(grid.columns.begin() + column);
  for (std::vector<Grid::Cell>& row : grid.rows) {
    if (column < std::ssize(row)) row.erase(row.begin() + column);
  }
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Style style_of(Verdict verdict) {
  if (verdict == Verdict::kFaster) return Style::kGood;
  return verdict == Verdict::kSlower ? Style::kCaution : Style::kPlain;
}

std::string settings_text(const CompareResult& result, bool with_seed) {
  std::string text = result.timing.cold_cache ? "cold cache" : "hot cache";
  if (with_seed) text += fmt::format(", seed {}", result.timing.seed);
  const Timer timer = result.timing.timer.value_or(Timer::kWall);
  if (timer != Timer::kWall) text += timer == Timer::kCpu ? ", CPU time" : ", the device's events";
  if (result.tolerance.relative) text += fmt::format(", rtol {:g}", *result.tolerance.relative);
  if (result.tolerance.absolute) text += fmt::format(", atol {:g}", *result.tolerance.absolute);
  return text;
}

std::string operators_text(const CompareResult& result) {
  std::vector<std::string> names;
  for (const CaseResult& one : result.cases) {
    if (std::ranges::count(names, one.op) == 0) names.push_back(one.op);
  }
  return join(names, ", ");
}

std::string subject_text(const std::string& what, const Environment& environment) {
  return fmt::format("{}{}{}, {}", what, what.empty() ? "" : " on ",
                     environment.device_name.value_or(environment.cpu),
                     environment.date.substr(0, environment.date.find('T')));
}

std::string case_title(const CaseResult& result) {
  std::string title = result.title();
  if (result.part) {
    title += fmt::format(" ({}{}{})", result.part->name, result.part->name.empty() ? "" : ", ",
                         count_of(result.part->count, "call"));
  }
  if (!result.cache_age) return title;
  const double seconds = result.cache_age->count();
  return fmt::format("{} [cached, {} old]", title,
                     seconds < 120    ? fmt::format("{:.0f} s", seconds)
                     : seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60)
                                      : fmt::format("{:.0f} h", seconds / 3600));
}

std::vector<std::string> case_notes(const CaseResult& result) {
  std::vector<std::string> notes = result.warnings;
  for (const ImplementationResult& one : result.results) {
    if (one.profile && !one.profile->failure.empty())
      notes.push_back(fmt::format("No profile of {}: {}.", one.impl, one.profile->failure));
    for (const Reading& reading : one.readings) {
      const std::string note = fmt::format("No {}: {}.", name_of(reading.gauge), reading.reason);
      if (!reading.value && std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
  }
  return notes;
}

Grid results_grid(const CaseResult& result, std::optional<Metric> metric) {
  Grid grid{{{"impl"},
             {"verdict"},
             {"speed-up", true},
             {"interval", true},
             {"median", true},
             {"min", true},
             {"p95", true},
             {"TFLOP/s", true},
             {"GB/s", true},
             {"roofline", true}}};
  if (metric) grid.columns.insert(grid.columns.begin(), {"rank"});
  for (const ImplementationResult* one : result.by_rank()) {
    auto& row = grid.rows.emplace_back(
        result_row(*one, one->impl == result.baseline, metric.value_or(Metric::kLatency)));
    if (one->instance && one->instance->is_default) row[0].text += " (default)";
    if (!metric) continue;
    row.insert(
        row.begin(),
        {one->rank ? fmt::format("{}{}", one->rank->place, one->rank->tied ? " tie" : "") : ""});
  }
  if (was_only_checked(result)) {
    grid.columns.resize(metric ? 3 : 2);
    return grid;
  }
  add_readings(result, grid);
  add_gate_outcomes(result, grid);
  if (result.flops == 0) drop_column("TFLOP/s", grid);
  if (!result.roofline && result.baseline) drop_column("roofline", grid);
  return grid;
}

std::string total_title(const SuiteTotal& total) {
  return fmt::format("total of {} in {}{}{}", count_of(total.calls, "call"),
                     count_of(static_cast<int64_t>(total.cases), "case"),
                     total.dtype ? ", " + *total.dtype : "", pass_ending(total.pass));
}

Grid total_grid(const SuiteTotal& total) {
  Grid grid{{{"impl"}, {"verdict"}, {"speed-up", true}, {"interval", true}, {"total", true}}};
  for (const SuiteTotal::Entry& entry : total.entries) {
    if (entry.time) {
      grid.rows.push_back(comparison(entry.impl, entry.speedup, entry.impl == total.baseline));
      grid.rows.back().push_back({format_time(*entry.time), Style::kBold});
    } else {
      grid.rows.push_back(
          {{entry.impl}, {fmt::format("ran {} of {}", entry.cases_ok, total.cases), Style::kDim}});
    }
  }
  if (total.best_time && total.entries.size() > 1) {
    grid.rows.push_back(
        {{"best of each case", Style::kDim}, {}, {}, {}, {format_time(*total.best_time)}});
  }
  return grid;
}

std::string why_unfinished(const CompareResult& result) {
  const auto count =
      static_cast<int64_t>(result.contest ? result.contest->not_judged : result.cases_not_run);
  const std::string left = count_of(count, result.contest ? "candidate" : "case");
  if (result.error) return fmt::format("Stopped with {} to go, because a reference failed.", left);
  if (result.interrupted)
    return fmt::format("Interrupted with {} to go{}.", left,
                       result.contest ? "; the same command resumes" : "");
  if (count == 0) return "";
  if (result.has_fault() && !result.contest)
    return fmt::format("Stopped at a fault with {} to go; --continue-on-error goes on.", left);
  return fmt::format("Unfinished, with {} to go.", left);
}

std::vector<std::string> caveats(const CompareResult& result) {
  std::vector<std::string> lines = result.warnings;
  std::ranges::move(gate_caveats(result), std::back_inserter(lines));
  if (std::string reason = why_unfinished(result); !reason.empty())
    lines.push_back(std::move(reason));
  if (!result.contest) return lines;
  if (const auto resumed =
          std::ranges::count_if(result.contest->candidates, &Candidate::is_resumed);
      resumed > 0) {
    lines.push_back(fmt::format("An earlier run judged {}; --fresh judges all again.",
                                count_of(resumed, "candidate")));
  }
  return lines;
}

std::vector<std::pair<std::string, std::string>> provenance(const CompareResult& result) {
  auto facts = provenance(result.environment, settings_text(result, true));
  add_spread(result.spread, facts);
  return facts;
}

std::vector<std::pair<std::string, std::string>> provenance(const Environment& environment,
                                                            const std::string& settings) {
  std::vector<std::pair<std::string, std::string>> facts{
      {"machine",
       fmt::format("{}, {}, {}, {}", environment.cpu, count_of(environment.cores, "core"),
                   environment.isa, environment.system)},
      {"settings", count_of(environment.threads, "thread") + ", " + settings},
      {"opgauge", fmt::format("{}, built with {}", environment.version, environment.compiler)},
  };
  if (environment.device_name) {
    facts.emplace_back("device", environment.device + ", " + *environment.device_name);
  }
  if (environment.python) facts.emplace_back("Python", *environment.python);
  if (environment.source_compiler) facts.emplace_back("compiler", *environment.source_compiler);
  facts.insert(facts.end(), environment.libraries.begin(), environment.libraries.end());
  if (environment.rocm) facts.emplace_back("ROCm", *environment.rocm);
  if (environment.cuda) facts.emplace_back("CUDA", *environment.cuda);
  if (environment.cann) facts.emplace_back("CANN", *environment.cann);
  return facts;
}

}  // namespace opgauge
