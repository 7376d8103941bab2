#include <algorithm>

#include "base/rounding.h"
#include "profile/ascend/calculators/calculators.h"
#include "profile/ascend/reports/reports.h"
#include "profile/export/cells.h"

// The reports of the caches and the bus interface units.

namespace opgauge::ascend {
namespace {

using namespace cells;

void add_rates(const Device& device, const std::vector<CacheRecord>& records, std::string name,
               std::string first_title, std::string second_title, Tables& tables) {
  if (records.empty()) return;
  tables.push_back(
      {std::move(name),
       {"Device_id", "Stream Id", "Task Id", std::move(first_title), std::move(second_title),
        "Op Name"},
       [&](const ExportTable::Sink& sink) {
         RunQueue queue(device.host, device.tasks);
         for (const CacheRecord& record : records) {
           const int32_t run = queue.next(record.key);
           if (run != kNone ? !device.tasks[run].is_shown : device.iteration.has_value()) continue;
           sink(Row{id(device.id()), id(record.key.stream), id(record.key.task),
                    number(round_to(record.first_rate, 1e6)),
                    number(round_to(record.second_rate, 1e6)),
                    text(device.host.texts[run != kNone ? device.tasks[run].op->name : 0])});
         }
       }});
}

void write_biu(const Device& device, bool of_flows, const ExportTable::Sink& sink) {
  const double period = biu_period(device.folder);
  for (const BiuSeries& series : device.biu) {
    if (series.is_flow() != of_flows) continue;
    for (double start = 0; const BiuSample& sample : series.samples) {
      for (int64_t lane = 0; const char* name : series.names()) {
        const uint32_t value = sample.values[lane];
        Row row{id(static_cast<int64_t>(sample.count)), id(value), text(name), text(series.unit)};
        if (!of_flows) row.insert(row.end(), {id(value), number(round_to(value / period, 1e6))});
        row.insert(row.end(), {id(series.kind), id(lane++), number(start)});
        sink(row);
      }
      start += period;
    }
  }
}

}  // namespace

void add_unit_reports(const Device& device, Tables& tables) {
  add_rates(device, device.l2, "l2_cache", "Hit Rate", "Victim Rate", tables);
  add_rates(device, device.tlb, "soc_pmu", "TLB Hit Rate", "TLB Miss Rate", tables);
  if (!device.biu.empty()) {
    tables.push_back({"biu_cycles",
                      {"timestamp", "duration", "cycle_type", "unit_name", "cycle_num", "ratio",
                       "pid", "tid", "interval_start"},
                      [&](const ExportTable::Sink& sink) { write_biu(device, false, sink); }});
  }
  if (std::ranges::any_of(device.biu, &BiuSeries::is_flow)) {
    tables.push_back(
        {"biu_flow",
         {"timestamp", "flow", "flow_type", "unit_name", "pid", "tid", "interval_start"},
         [&](const ExportTable::Sink& sink) { write_biu(device, true, sink); }});
  }
}

}  // namespace opgauge::ascend
