#include "report/compare_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/numbers.h"

namespace opgauge {
namespace {

Style style_of(Verdict verdict) {
  if (verdict == Verdict::kFaster) return Style::kGood;
  return verdict == Verdict::kSlower ? Style::kCaution : Style::kPlain;
}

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
  std::vector<Grid::Cell> row = comparison(result.impl, result.speedup, is_baseline);
  if (!result.timing || !result.throughput) return row;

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

void drop_column(std::string_view title, Grid& grid) {
  const auto column =
      std::ranges::find(grid.columns, title, &Grid::Column::title) - grid.columns.begin();
  grid.columns.erase(grid.columns.begin() + column);
  for (std::vector<Grid::Cell>& row : grid.rows) {
    if (column < std::ssize(row)) row.erase(row.begin() + column);
  }
}

std::string settings_text(const CompareResult& result) {
  std::string text = fmt::format("{} cache, seed {}", result.timing.cold_cache ? "cold" : "hot",
                                 result.timing.seed);
  const Timer timer = result.timing.timer.value_or(Timer::kWall);
  if (timer != Timer::kWall) text += timer == Timer::kCpu ? ", CPU time" : ", the device's events";
  if (result.tolerance.relative) text += fmt::format(", rtol {:g}", *result.tolerance.relative);
  if (result.tolerance.absolute) text += fmt::format(", atol {:g}", *result.tolerance.absolute);
  return text;
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string case_title(const CaseResult& result) {
  std::string title = fmt::format("{} {} {}", result.op, result.shape, result.dtype);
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
  add_readings(result, grid);
  if (result.flops == 0) drop_column("TFLOP/s", grid);
  if (!result.roofline && result.baseline) drop_column("roofline", grid);
  return grid;
}

std::string total_title(const SuiteTotal& total) {
  return fmt::format("total of {} in {}{}", count_of(total.calls, "call"),
                     count_of(static_cast<int64_t>(total.cases), "case"),
                     total.dtype ? ", " + *total.dtype : "");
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

std::vector<std::string> caveats(const CompareResult& result) {
  std::vector<std::string> lines = result.warnings;
  const std::string left = count_of(static_cast<int64_t>(result.cases_not_run), "case");
  const Gate gate = result.gate.value_or(Gate{});
  for (const Gate::Excess& one : gate.over) {
    lines.push_back(fmt::format("Over the threshold of {}: {} takes {} for {}.",
                                format_time(gate.limit), one.impl, format_time(one.time),
                                case_title(result.cases[one.case_index])));
  }
  if (result.error) {
    lines.push_back(fmt::format("Stopped with {} to go, because a reference failed.", left));
  } else if (result.interrupted) {
    lines.push_back(fmt::format("Interrupted with {} to go.", left));
  } else if (result.cases_not_run > 0 && result.has_fault()) {
    lines.push_back(
        fmt::format("Stopped at a fault with {} to go; --continue-on-error goes on.", left));
  } else if (result.cases_not_run > 0) {
    lines.push_back(fmt::format("Unfinished, with {} to go.", left));
  }
  return lines;
}

std::vector<std::pair<std::string, std::string>> provenance(const CompareResult& result) {
  return provenance(result.environment, settings_text(result));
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
