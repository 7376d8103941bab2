#include <map>

#include "profile/readers/readers.h"
#include "profile/sqlite_file.h"

namespace opgauge {
namespace {

class NsysDatabase {
 public:
  NsysDatabase(SqliteFile& file, Profile& profile)
      : file_(file), profile_(profile), strings_(file, "StringIds", profile), counters_(profile) {}

  void read() {
    read_kernels();
    read_copies("CUPTI_ACTIVITY_KIND_MEMCPY");
    read_copies("CUPTI_ACTIVITY_KIND_MEMSET");
    read_calls();
    read_ranges();
    read_chips();
    file_.each_row("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"start"}, profile_, [&](const SqliteRow&) {
      profile_.tally(Caveat::Severity::kWarning, "unknown-events",
                     "Graphs were traced whole, so their kernels are missing and look like idle "
                     "time; capture with --cuda-graph-trace=node",
                     "CUPTI_ACTIVITY_KIND_GRAPH_TRACE");
      return nullptr;
    });
  }

 private:
  /// Each process counts its calls from 1. Bits 24 to 47 of a global id name the process.
  static int64_t correlation(const SqliteRow& row, int column) {
    const auto id = row.integer(column);
    const int64_t process = row.integer(column + 1).value_or(0) >> 24 & 0xffffff;
    return id ? process << 32 | (*id & 0xffffffff) : kNone;
  }

  int32_t thread(const SqliteRow& row, int column) {
    return threads_.try_emplace(row.integer(column).value_or(0), threads_.size()).first->second;
  }

  static std::vector<std::string> task_columns(std::initializer_list<const char*> more) {
    std::vector<std::string> columns{"start",    "end",           "deviceId",
                                     "streamId", "correlationId", "globalPid"};
    columns.insert(columns.end(), more.begin(), more.end());
    return columns;
  }

  const char* add(Task task, const SqliteRow& row) {
    task.device = row.id(2, 0);
    task.stream = row.id(3, kNone);
    task.correlation = correlation(row, 4);
    return profile_.add(row.timed(task, 0));
  }

  void read_kernels() {
    const auto columns =
        task_columns({"demangledName|shortName", "gridX", "gridY", "gridZ", "blockX", "blockY",
                      "blockZ", "registersPerThread", "staticSharedMemory", "dynamicSharedMemory"});
    file_.each_row("CUPTI_ACTIVITY_KIND_KERNEL", columns, profile_, [&](const SqliteRow& row) {
      const char* fault = add({.name = profile_.intern(strings_.text(row, 6))}, row);
      if (fault != nullptr) return fault;
      profile_.set_counter(counters_.blocks, row.volume(7));
      profile_.set_counter(counters_.block_threads, row.volume(10));
      profile_.set_counter(counters_.registers, row.number(13));
      profile_.set_counter(counters_.shared_bytes,
                           row.number(14).value_or(0) + row.number(15).value_or(0));
      return fault;
    });
  }

  static std::string copy_name(const SqliteRow& row) {
    static const std::map<int32_t, std::string> kDirections{
        {1, " HtoD"},  {2, " DtoH"},  {8, " DtoD"}, {10, " PtoP"},
        {11, " HtoD"}, {12, " DtoH"}, {13, " DtoD"}};
    const auto direction = kDirections.find(row.id(7, kNone));
    const bool is_pageable = row.id(8, kNone) == 0 || row.id(9, kNone) == 0;
    return "Memcpy" + (direction != kDirections.end() ? direction->second : "") +
           (is_pageable ? " (Pageable)" : "");
  }

  void read_copies(const std::string& table) {
    const auto columns = task_columns({"bytes", "copyKind", "srcKind", "dstKind"});
    file_.each_row(table, columns, profile_, [&](const SqliteRow& row) {
      const char* fault =
          add(copy_named(table.ends_with("MEMSET") ? "Memset" : copy_name(row), profile_), row);
      if (fault == nullptr) profile_.set_counter(counters_.bytes, row.number(6));
      return fault;
    });
  }

  void read_calls() {
    file_.each_row("CUPTI_ACTIVITY_KIND_RUNTIME",
                   {"start", "end", "correlationId", "globalTid", "nameId"}, profile_,
                   [&](const SqliteRow& row) {
                     const std::string_view name = strings_.text(row, 4);
                     const HostEvent call{.correlation = correlation(row, 2),
                                          .name = profile_.intern(name.substr(0, name.find("_v"))),
                                          .thread = thread(row, 3)};
                     return profile_.add(profile_.calls, row.timed(call, 0));
                   });
  }

  /// PyTorch's emit_nvtx() writes "aten::mm, op_id = 7, sizes = [[2, 3], [3, 4]]".
  const char* read_range(const SqliteRow& row) {
    if (!row.integer(1)) return nullptr;  // A mark, which has no length.
    const std::string_view text = row.text(3).empty() ? strings_.text(row, 4) : row.text(3);
    const size_t details = std::min(text.find(", op_id = "), text.find(", seq = "));
    HostEvent event{.name = profile_.intern(text.substr(0, details)), .thread = thread(row, 2)};
    if (const size_t sizes = text.find(", sizes = [", details); sizes != std::string_view::npos) {
      std::string shapes;
      flatten_list(text.substr(text.find('[', sizes)), shapes);
      event.signature = profile_.intern(CallSignature{.input_shapes = profile_.intern(shapes)});
    }
    return profile_.add(details != std::string_view::npos ? profile_.operators : profile_.ranges,
                        row.timed(event, 0));
  }

  void read_ranges() {
    file_.each_row("NVTX_EVENTS", {"start", "end", "globalTid", "text", "textId"}, profile_,
                   [&](const SqliteRow& row) { return read_range(row); });
  }

  void read_chips() {
    const std::vector<std::string> columns{
        "cuDevice|id", "name", "smCount", "maxWarpsPerSm", "maxRegistersPerSm", "maxShmemPerSm"};
    file_.each_row("TARGET_INFO_GPU", columns, profile_, [&](const SqliteRow& row) {
      if (row.id(0, kNone) == kNone) return nullptr;
      Chip& chip = profile_.chips[row.id(0, 0)];
      chip.name = profile_.texts[profile_.intern(row.text(1))];
      if (const auto count = row.number(2)) chip.properties["sm_count"] = *count;
      if (const auto warps = row.number(3)) chip.properties["threads_per_sm"] = 32 * *warps;
      if (const auto count = row.number(4)) chip.properties["registers_per_sm"] = *count;
      if (const auto bytes = row.number(5)) chip.properties["shared_bytes_per_sm"] = *bytes;
      return nullptr;
    });
  }

  SqliteFile& file_;
  Profile& profile_;
  StringTable strings_;
  LaunchCounters counters_;
  std::map<int64_t, int32_t> threads_;
};

}  // namespace

void read_nsys_database(SqliteFile& file, Profile& profile) { NsysDatabase(file, profile).read(); }

}  // namespace opgauge
