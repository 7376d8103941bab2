#include <algorithm>

#include "base/rounding.h"
#include "profile/ascend/reports/reports.h"
#include "profile/export/cells.h"

namespace opgauge::ascend {
namespace {

using namespace cells;

ExportCell device_cell(const RawCapture& capture) {
  return capture.devices.size() == 1 ? id(capture.devices[0].id()) : text("host");
}

Row api_row(const std::vector<double>& durations) {
  double total = 0;
  for (const double duration : durations) total += duration;
  const auto count = static_cast<double>(durations.size());
  const double mean = round_to(round_to(total, 1000) / count, 1000);
  double squares = 0;
  for (const double duration : durations)
    squares += round_to((duration - mean) * (duration - mean), 1000);
  const auto [least, most] = std::ranges::minmax(durations);
  return {rounded(total), id(std::ssize(durations)), rounded(mean), rounded(least),
          rounded(most),  rounded(squares / count)};
}

void add_api_statistic(const RawCapture& capture, Tables& tables) {
  const Host& host = capture.host;
  std::map<std::pair<std::string, std::string>, std::vector<double>> groups;
  std::map<std::pair<uint16_t, uint64_t>, std::vector<double>*> known;
  for (const Call& call : host.calls) {
    if (call.is_event || !is_in_selection(capture, call)) continue;
    std::vector<double>*& group = known[call.name_key()];
    if (group == nullptr) group = &groups[{host.name_of(call), level_name(call.level)}];
    group->push_back(host.folder.clock.micros_of(call.end - call.begin));
  }
  std::vector<Row> rows;
  for (const auto& [key, durations] : groups) {
    Row& row = rows.emplace_back(api_row(durations));
    row.insert(row.begin(), {device_cell(capture), text(key.second), text(key.first)});
  }
  add_table(tables, "api_statistic",
            {"Device_id", "Level", "API Name", "Time(us)", "Count", "Avg(us)", "Min(us)", "Max(us)",
             "Variance"},
            rows);
}

ExportCell kilobytes(double bytes) { return rounded(bytes / 1024); }
ExportCell kilobytes(uint64_t bytes) { return kilobytes(static_cast<double>(bytes)); }
ExportCell npu(const MemoryEvent& event) { return text("NPU:" + std::to_string(event.device)); }

/// Those that were never freed come last.
void write_allocations(const Host& host, const ExportTable::Sink& sink) {
  const Clock& clock = host.folder.clock;
  for (const bool is_freed : {true, false}) {
    for (const MemoryEvent& event : host.memory) {
      if (event.bytes <= 0 || (event.release != nullptr) != is_freed) continue;
      const MemoryEvent release =
          event.release != nullptr ? *event.release : MemoryEvent{.count = event.count};
      sink(Row{id(event.device), text(host.name_of(event.name)),
               kilobytes(static_cast<double>(event.bytes)), stamp(clock.host_wall(event.count)),
               rounded(clock.micros_of(release.count - event.count)), kilobytes(event.allocated),
               kilobytes(event.reserved), kilobytes(release.allocated), kilobytes(release.reserved),
               npu(event)});
    }
  }
}

void add_memory(const Host& host, Tables& tables) {
  if (host.memory.empty()) return;
  tables.push_back(
      {"memory_record",
       {"Device_id", "Component", "Timestamp(us)", "Total Allocated(KB)", "Total Reserved(KB)",
        "Device"},
       [&](const ExportTable::Sink& sink) {
         for (const MemoryEvent& event : host.memory) {
           sink(Row{id(event.device), text("GE"), stamp(host.folder.clock.host_wall(event.count)),
                    kilobytes(event.allocated), kilobytes(event.reserved), npu(event)});
         }
       }});
  tables.push_back({"operator_memory",
                    {"Device_id", "Name", "Size(KB)", "Allocation Time(us)", "Duration(us)",
                     "Allocation Total Allocated(KB)", "Allocation Total Reserved(KB)",
                     "Release Total Allocated(KB)", "Release Total Reserved(KB)", "Device"},
                    [&](const ExportTable::Sink& sink) { write_allocations(host, sink); }});
}

}  // namespace

bool is_in_selection(const RawCapture& capture, const Call& call) {
  const Clock& clock = capture.host.folder.clock;
  return !capture.host_window || (clock.host_moment(call.end) >= capture.host_window->first &&
                                  clock.host_moment(call.begin) <= capture.host_window->second);
}

void add_host_reports(const RawCapture& capture, Tables& tables) {
  add_api_statistic(capture, tables);
  add_memory(capture.host, tables);
}

}  // namespace opgauge::ascend
