#include "report/compare_parts.h"

#include <fmt/core.h>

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
                 {format_figure(result.throughput->tflops), stress(Metric::kTflops)},
                 {format_figure(result.throughput->bandwidth_gbs), stress(Metric::kBandwidth)},
                 {share ? fmt::format("{:.0f}%", *share) : ""},
             });
  return row;
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string case_title(const CaseResult& result) {
  std::string title = fmt::format("{} {} {}", result.op, result.shape, result.dtype);
  if (!result.part) return title;
  return fmt::format("{} ({}{}{})", title, result.part->name, result.part->name.empty() ? "" : ", ",
                     count_of(result.part->count, "call"));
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
  if (result.interrupted) {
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
  const Environment& environment = result.environment;
  std::vector<std::pair<std::string, std::string>> facts{
      {"machine",
       fmt::format("{}, {}, {}, {}", environment.cpu, count_of(environment.cores, "core"),
                   environment.isa, environment.system)},
      {"settings", fmt::format("{}, {} cache, seed {}", count_of(environment.threads, "thread"),
                               result.timing.cold_cache ? "cold" : "hot", result.timing.seed)},
      {"opgauge", fmt::format("{}, built with {}", environment.version, environment.compiler)},
  };
  if (environment.source_compiler) facts.emplace_back("compiler", *environment.source_compiler);
  facts.insert(facts.end(), environment.libraries.begin(), environment.libraries.end());
  if (environment.rocm) facts.emplace_back("ROCm", *environment.rocm);
  if (environment.cuda) facts.emplace_back("CUDA", *environment.cuda);
  if (environment.cann) facts.emplace_back("CANN", *environment.cann);
  return facts;
}

}  // namespace opgauge
