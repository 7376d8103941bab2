#include <algorithm>

#include "model/compare_result.h"
#include "report/contest_parts.h"
#include "report/named_row.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

template <typename Owner, typename Member>
std::optional<double> field(const std::optional<Owner>& owner, Member Owner::* member) {
  if (!owner) return std::nullopt;
  if constexpr (std::is_same_v<Member, Seconds>) {
    return ((*owner).*member).count() * 1e3;
  } else {
    return (*owner).*member;
  }
}

NamedRow row_of(const CompareResult& run, const CaseResult& one,
                const ImplementationResult& result) {
  NamedRow row;
  row.text("op", one.op);
  row.text("shape", one.shape);
  row.text("dtype", one.dtype);
  row.text("impl", result.impl);
  row.text("status", name_of(result.status));
  row.number("time_ms", field(result.timing, &Timing::median));
  row.number("min_ms", field(result.timing, &Timing::minimum));
  row.number("p5_ms", field(result.timing, &Timing::p5));
  row.number("p25_ms", field(result.timing, &Timing::p25));
  row.number("p75_ms", field(result.timing, &Timing::p75));
  row.number("p95_ms", field(result.timing, &Timing::p95));
  row.number("tflops",
             one.flops > 0 ? field(result.throughput, &Throughput::tflops) : std::nullopt);
  row.number("bandwidth_gbs", field(result.throughput, &Throughput::bandwidth_gbs));
  row.number("roofline_percent", field(result.throughput, &Throughput::roofline_percent));
  row.text("baseline", one.baseline.value_or(""));
  row.number("speedup", field(result.speedup, &Speedup::estimate));
  row.number("speedup_low", field(result.speedup, &Speedup::low));
  row.number("speedup_high", field(result.speedup, &Speedup::high));
  const Verdict verdict = result.speedup ? result.speedup->verdict : Verdict::kUnclear;
  row.text("verdict",
           result.status == Status::kOk && !run.timing.check_only ? name_of(verdict) : "");
  row.text("message", result.message);

  const Environment& environment = run.environment;
  const auto library = environment.libraries.find(result.instance ? "native" : result.impl);
  row.text("library", library != environment.libraries.end() ? library->second : "");
  row.text("cpu", environment.cpu);
  row.number("threads", environment.threads);
  row.text("cache_state", run.timing.cold_cache ? "cold" : "hot");
  row.text("compiler", environment.compiler);
  row.text("source_compiler", environment.source_compiler.value_or(""));
  row.text("rocm", environment.rocm.value_or(""));
  row.text("cuda", environment.cuda.value_or(""));
  row.text("cann", environment.cann.value_or(""));
  if (run.metric) {
    row.integer("rank", result.rank ? std::optional(result.rank->place) : std::nullopt);
    row.text("block_shape", result.instance ? result.instance->block_shape : "");
  }
  if (!run.totals.empty()) {
    row.text("name", one.part ? one.part->name : "");
    row.integer("count", one.part ? std::optional(one.part->count) : std::nullopt);
  }
  row.text("device", environment.device);
  row.number("cache_age_s", one.cache_age ? std::optional(one.cache_age->count()) : std::nullopt);
  for (const Gauge gauge : run.gauges) {
    const auto reading = std::ranges::find(result.readings, gauge, &Reading::gauge);
    row.number(std::string(name_of(gauge)),
               reading != result.readings.end() ? reading->value : std::nullopt);
  }
  row.text("pass", name_of(one.pass));
  if (run.gate && run.gate->options.slowdown)
    row.text("gate", result.gate ? name_of(result.gate->outcome) : "");
  return row;
}

/// A suite's total, as a case whose time is that of all its calls.
void add_total(const CompareResult& run, const SuiteTotal& total, Grid& grid) {
  const CaseResult whole{.op = "total",
                         .dtype = total.dtype.value_or(""),
                         .baseline = total.baseline,
                         .part = SuitePart{"", total.calls},
                         .pass = total.pass};
  const auto time_column =
      std::ranges::find(grid.columns, "time_ms", &Grid::Column::title) - grid.columns.begin();
  for (const SuiteTotal::Entry& entry : total.entries) {
    if (!entry.time) continue;
    auto& cells = grid.rows.emplace_back(
        row_of(run, whole, {.impl = entry.impl, .speedup = entry.speedup}).cells());
    cells[time_column].text = fmt::format("{:.7g}", entry.time->count() * 1e3);
  }
}

}  // namespace

std::string render_csv(const CompareResult& result, bool /*colour*/) {
  if (result.contest) return contest_csv(*result.contest);
  Grid grid{row_of(result, {}, {}).columns()};
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      grid.rows.push_back(row_of(result, one, entry).cells());
    }
  }
  for (const SuiteTotal& total : result.totals) add_total(result, total, grid);
  return grid.csv();
}

}  // namespace opgauge
