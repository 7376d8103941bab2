#include <map>

#include "profile/readers/readers.h"
#include "profile/readers/table.h"

namespace opgauge {
namespace {

/// The start and the duration, from whichever version's columns.
class Interval {
 public:
  explicit Interval(Table& table)
      : table_(table),
        start_(table.time_column({"start_timestamp", "beginns"}, 0)),
        end_(table.time_column({"end_timestamp", "endns"}, 0)) {}

  bool is_there() const { return start_.index != Header::kAbsent && end_.index != Header::kAbsent; }

  template <typename Event>
  Event timed(Event event) const {
    if (!is_there()) return event;
    event.start = table_.stamp(start_);
    if (event.start == kNoTime) throw Table::BadRow("it has no start");
    event.duration = table_.time(end_).whole - event.start;
    return event;
  }

 private:
  Table& table_;
  TimeColumn start_;
  TimeColumn end_;
};

/// The grid counts threads, in one column or in three.
class Geometry {
 public:
  Geometry(Table& table, Profile& profile)
      : table_(table),
        profile_(profile),
        counters_(profile),
        grid_{table.column({"grid_size_x", "grid_size", "grd"}), table.column({"grid_size_y"}),
              table.column({"grid_size_z"})},
        block_{table.column({"workgroup_size_x", "workgroup_size", "wgr"}),
               table.column({"workgroup_size_y"}), table.column({"workgroup_size_z"})},
        registers_(table.column({"vgpr_count", "arch_vgpr"})),
        shared_(
            table.column({"lds_block_size", "group_segment_size", "lds_per_workgroup", "lds"})) {}

  void read() {
    const auto threads = table_.product({grid_[0], grid_[1], grid_[2]});
    const auto block = table_.product({block_[0], block_[1], block_[2]});
    if (threads && block && *block > 0) profile_.set_counter(counters_.blocks, *threads / *block);
    profile_.set_counter(counters_.block_threads, block);
    profile_.set_counter(counters_.registers, table_.number(registers_));
    profile_.set_counter(counters_.shared_bytes, table_.number(shared_));
  }

 private:
  Table& table_;
  Profile& profile_;
  LaunchCounters counters_;
  std::array<size_t, 3> grid_;
  std::array<size_t, 3> block_;
  size_t registers_;
  size_t shared_;
};

/// rocprof v1 and rocprofiler-compute add a column for each counter.
std::vector<std::pair<size_t, Counter*>> counter_columns(const Header& header, Profile& profile) {
  std::vector<std::pair<size_t, Counter*>> columns;
  for (size_t column = 0; column < header.fields.size(); ++column) {
    for (const std::string_view block : {"sq_", "grbm_", "tcc_", "tcp_", "ta_", "ldsbank"}) {
      if (!header.fields[column].starts_with(block)) continue;
      if (Counter* counter = profile.counter(header.titles[column])) {
        columns.emplace_back(column, counter);
      }
    }
  }
  return columns;
}

}  // namespace

void read_rocprof_dispatches(Table& table, Profile& profile) {
  const size_t name = table.column({"kernel_name", "kernelname"});
  const size_t device = table.column({"agent_id", "gpu_id"});
  const size_t stream = table.column({"queue_id"});
  const size_t correlation = table.column({"correlation_id"});
  const size_t process = table.column({"process_id"});
  const size_t dispatch = table.column({"dispatch_id"});
  const size_t counter_name = table.column({"counter_name"});
  const size_t counter_value = table.column({"counter_value"});
  const Interval interval(table);
  Geometry geometry(table, profile);
  const auto counters = counter_columns(table.header(), profile);
  std::map<std::pair<int32_t, int32_t>, size_t> dispatches;

  const auto add_task = [&] {
    table.add(interval.timed(Task{.correlation = table.id(correlation, kNone),
                                  .name = profile.intern(table.text(name)),
                                  .device = table.id(device, 0),
                                  .stream = table.id(stream, kNone)}));
    geometry.read();
    for (const auto& [column, counter] : counters)
      profile.set_counter(counter, table.number(column));
  };
  table.each_row([&] {
    if (counter_name == Header::kAbsent) return add_task();
    const std::pair key(table.id(process, 0), table.id(dispatch, kNone));
    if (key.second == kNone) throw Table::BadRow("it has no Dispatch_Id");
    if (!dispatches.contains(key)) {
      add_task();
      dispatches[key] = profile.tasks.size() - 1;
    }
    Counter* counter = profile.counter(table.text(counter_name));
    const auto value = table.number(counter_value);
    if (counter != nullptr && value) counter->set(dispatches[key], *value);
  });
  if (!interval.is_there()) {
    profile.warn("no-durations", "The file has no time stamps, so it gives only counts",
                 Caveat::Severity::kBroken);
  }
}

void read_rocprof_copies(Table& table, Profile& profile) {
  const size_t direction = table.column({"direction"});
  const size_t source = table.column({"source_agent_id"});
  const size_t destination = table.column({"destination_agent_id"});
  const size_t correlation = table.column({"correlation_id"});
  const Interval interval(table);
  table.each_row([&] {
    Task task = copy_named(table.text(direction), profile);
    task.device = table.id(profile.texts[task.core] == "to host" ? source : destination, 0);
    task.correlation = table.id(correlation, kNone);
    table.add(interval.timed(task));
  });
}

void read_rocprof_calls(Table& table, Profile& profile) {
  const size_t function = table.column({"function"});
  const size_t thread = table.column({"thread_id"});
  const size_t correlation = table.column({"correlation_id"});
  const Interval interval(table);
  table.each_row([&] {
    const HostEvent call = interval.timed(HostEvent{.correlation = table.id(correlation, kNone),
                                                    .name = profile.intern(table.text(function)),
                                                    .thread = table.id(thread, 0)});
    if (const char* fault = profile.add(profile.calls, call)) throw Table::BadRow(fault);
  });
}

}  // namespace opgauge
