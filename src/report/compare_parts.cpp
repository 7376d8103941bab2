#include "report/compare_parts.h"

#include <fmt/core.h>

#include "report/numbers.h"

namespace opgauge {
namespace {

Style style_of(Verdict verdict) {
  if (verdict == Verdict::kFaster) return Style::kGood;
  return verdict == Verdict::kSlower ? Style::kCaution : Style::kPlain;
}

std::vector<Grid::Cell> result_row(const ImplementationResult& result, bool is_baseline) {
  Grid::Cell verdict{std::string(name_of(Verdict::kUnclear))};
  if (result.status != Status::kOk) {
    verdict = {std::string(name_of(result.status)),
               is_fault(result.status) ? Style::kBad : Style::kDim};
  } else if (is_baseline) {
    verdict = {"baseline"};
  } else if (result.speedup) {
    verdict = {std::string(name_of(result.speedup->verdict)), style_of(result.speedup->verdict)};
  }
  std::vector<Grid::Cell> row{{result.impl}, verdict};
  if (!result.timing || !result.throughput) return row;

  const bool compared = result.speedup && !is_baseline;
  const auto share = result.throughput->roofline_percent;
  row.insert(row.end(), {
                            {compared ? format_ratio(result.speedup->estimate) : "", verdict.style},
                            {compared ? format_interval(*result.speedup) : ""},
                            {format_time(result.timing->median), Style::kBold},
                            {format_time(result.timing->minimum)},
                            {format_time(result.timing->p95)},
                            {format_figure(result.throughput->tflops)},
                            {format_figure(result.throughput->bandwidth_gbs)},
                            {share ? fmt::format("{:.0f}%", *share) : ""},
                        });
  return row;
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string case_title(const CaseResult& result) {
  return fmt::format("{} {} {}", result.op, result.shape, result.dtype);
}

Grid results_grid(const CaseResult& result) {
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
  for (const ImplementationResult& one : result.results) {
    grid.rows.push_back(result_row(one, one.impl == result.baseline));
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
