#include "base/error.h"
#include "profile/readers/readers.h"
#include "profile/sqlite_file.h"

// rocprofv3's tables carry a run's id in their names and change with its version, so this reads
// the views that it puts over them.

namespace opgauge {
namespace {

constexpr const char* kAgent = "agent_abs_index|agent_absolute_index|agent_index|agent_id";

/// A dispatch shares its stack id with the call that made it, within one process.
int64_t correlation(const SqliteRow& row, int column) {
  const int64_t id = row.integer(column).value_or(0) & 0xffffffff;
  return id != 0 ? int64_t{row.id(column + 1, 0)} << 32 | id : kNone;
}

void read_kernels(SqliteFile& file, Profile& profile) {
  const std::vector<std::string> columns{"start",       "end",        "stack_id",    "pid",
                                         "name",        kAgent,       "queue_id",    "grid_x",
                                         "grid_y",      "grid_z",     "workgroup_x", "workgroup_y",
                                         "workgroup_z", "vgpr_count", "lds_size"};
  const LaunchCounters counters(profile);
  file.each_row("kernels", columns, profile, [&](const SqliteRow& row) {
    const char* fault = profile.add(row.timed(Task{.correlation = correlation(row, 2),
                                                   .name = profile.intern(row.text(4)),
                                                   .device = row.id(5, 0),
                                                   .stream = row.id(6, kNone)},
                                              0));
    if (fault != nullptr) return fault;
    const auto threads = row.volume(7);
    const auto block = row.volume(10);
    if (threads && block && *block > 0) profile.set_counter(counters.blocks, *threads / *block);
    profile.set_counter(counters.block_threads, block);
    profile.set_counter(counters.registers, row.number(13));
    profile.set_counter(counters.shared_bytes, row.number(14));
    return fault;
  });
}

void read_copies(SqliteFile& file, Profile& profile) {
  const std::vector<std::string> columns{"start",
                                         "end",
                                         "stack_id",
                                         "pid",
                                         "name",
                                         "size",
                                         "src_agent_abs_index|src_agent_absolute_index",
                                         "dst_agent_abs_index|dst_agent_absolute_index"};
  Counter* bytes = profile.counter("bytes");
  const int32_t usual_device = profile.tasks.empty() ? 0 : profile.tasks[0].device;
  file.each_row("memory_copies", columns, profile, [&](const SqliteRow& row) {
    Task task = copy_named(row.text(4), profile);
    task.correlation = correlation(row, 2);
    task.device = row.id(profile.texts[task.core] == "to host" ? 6 : 7, usual_device);
    const char* fault = profile.add(row.timed(task, 0));
    if (fault == nullptr) profile.set_counter(bytes, row.number(5));
    return fault;
  });
}

}  // namespace

void read_rocpd(SqliteFile& file, Profile& profile) {
  if (!file.has("kernels")) throw InputError("this rocpd database lacks its view 'kernels'");
  read_kernels(file, profile);
  read_copies(file, profile);
  file.each_row("regions", {"start", "end", "stack_id", "pid", "name", "tid", "category"}, profile,
                [&](const SqliteRow& row) {
                  const HostEvent event{.correlation = correlation(row, 2),
                                        .name = profile.intern(row.text(4)),
                                        .thread = row.id(5, 0)};
                  const bool is_marker = row.text(6).starts_with("MARKER");
                  return profile.add(is_marker ? profile.ranges : profile.calls,
                                     row.timed(event, 0));
                });
  file.each_row("rocpd_info_agent", {"absolute_index", "product_name|name", "type"}, profile,
                [&](const SqliteRow& row) {
                  if (row.text(2) != "GPU") return nullptr;
                  profile.chips[row.id(0, 0)].name = profile.texts[profile.intern(row.text(1))];
                  return nullptr;
                });
}

}  // namespace opgauge
