#include <algorithm>
#include <unordered_map>

#include "profile/ascend_columns.h"
#include "profile/readers/readers.h"
#include "profile/sqlite_file.h"

namespace opgauge {
namespace {

class AscendDatabase {
 public:
  AscendDatabase(SqliteFile& file, Profile& profile)
      : file_(file), profile_(profile), strings_(file, "STRING_IDS", profile) {}

  void read() {
    read_operators();
    read_collectives_parts();
    read_tasks();
    read_counters();
    read_collectives();
    read_context();
  }

 private:
  struct Operator {
    Task task;
    std::optional<double> blocks;
    std::optional<double> mix_blocks;
    std::vector<size_t> runs;  ///< A graph's task runs once in each step.
  };
  struct Collective {
    int32_t device = kNone;
    std::vector<std::pair<Nanos, Nanos>> transfers;
  };

  TextId text(const SqliteRow& row, int column) {
    return intern_ascend_text(strings_.text(row, column), profile_);
  }

  void read_operators() {
    std::vector<std::string> columns{
        "globalTaskId",           "name", "opType", "taskType", "blockNum|blockDim",
        "mixBlockNum|mixBlockDim"};
    const auto first_part = static_cast<int>(columns.size());
    for (const SignatureColumn& part : kSignatureColumns) columns.emplace_back(part.in_database);
    file_.each_row("COMPUTE_TASK_INFO", columns, profile_, [&](const SqliteRow& row) {
      CallSignature signature;
      for (int column = first_part; const SignatureColumn& part : kSignatureColumns) {
        signature.*part.member = text(row, column++);
      }
      operators_[row.integer(0).value_or(kNone)] = {{.name = profile_.intern(strings_.text(row, 1)),
                                                     .type = text(row, 2),
                                                     .core = text(row, 3),
                                                     .signature = profile_.intern(signature)},
                                                    row.number(4),
                                                    row.number(5)};
      return nullptr;
    });
  }

  void read_collectives_parts() {
    file_.each_row("COMMUNICATION_TASK_INFO", {"globalTaskId", "opId"}, profile_,
                   [&](const SqliteRow& row) {
                     parts_[row.integer(0).value_or(kNone)] = row.integer(1).value_or(kNone);
                     return nullptr;
                   });
  }

  void read_tasks() {
    const std::vector<std::string> columns{"startNs",  "endNs",    "globalTaskId",
                                           "deviceId", "streamId", "connectionId",
                                           "taskType", "modelId",  "taskId"};
    Counter* models = profile_.counter("Model ID");
    Counter* task_ids = profile_.counter("Task ID");
    Counter* blocks = profile_.counter("Block Dim");
    Counter* mix_blocks = profile_.counter("Mix Block Dim");
    file_.each_row("TASK", columns, profile_, [&](const SqliteRow& row) -> const char* {
      const auto placed = [&](Task task) {
        task.device = usual_device_ = row.id(3, 0);
        task.stream = row.id(4, kNone);
        task.correlation = row.integer(5).value_or(kNone);
        return row.timed(task, 0);
      };
      const int64_t id = row.integer(2).value_or(kNone);
      const std::string_view type = strings_.text(row, 6);
      if (const auto part = parts_.find(id); part != parts_.end()) {
        note_part(collectives_[part->second], placed({}), type);
      }
      const auto found = operators_.find(id);
      if (found == operators_.end()) {
        const bool is_copy = type.starts_with("MEMCPY") && !parts_.contains(id);
        return is_copy ? profile_.add(placed(copy_named(type, profile_))) : nullptr;
      }
      if (const char* fault = profile_.add(placed(found->second.task))) return fault;
      found->second.runs.push_back(profile_.tasks.size() - 1);
      profile_.set_counter(models, row.number(7));
      profile_.set_counter(task_ids, row.number(8));
      profile_.set_counter(blocks, found->second.blocks);
      profile_.set_counter(mix_blocks, found->second.mix_blocks);
      return nullptr;
    });
    const auto untimed =
        std::ranges::count_if(operators_, [](const auto& one) { return one.second.runs.empty(); });
    if (untimed > 0) profile_.skip("COMPUTE_TASK_INFO", "operators have no time in TASK", untimed);
  }

  static void note_part(Collective& collective, const Task& part, std::string_view type) {
    collective.device = part.device;
    const bool moves_data = type.starts_with("MEMCPY") || type.starts_with("REDUCE") ||
                            type.starts_with("SDMA") || type.starts_with("RDMA");
    if (moves_data && part.duration >= 0) {
      collective.transfers.emplace_back(part.start, part.start + part.duration);
    }
  }

  /// The names lack the tables' unit, and times are in nanoseconds.
  void read_counters() {
    file_.each_row("TASK_PMU_INFO", {"globalTaskId", "name", "value"}, profile_,
                   [&](const SqliteRow& row) {
                     std::string name(strings_.text(row, 1));
                     if (name == "aic_total_time" || name == "total_time") name = "aicore_time";
                     if (name == "aiv_total_time") name = "aiv_time";
                     const bool is_time = name.ends_with("_time");
                     Counter* counter = profile_.counter(is_time ? name + "(us)" : name);
                     const auto found = operators_.find(row.integer(0).value_or(kNone));
                     const auto value = row.number(2);
                     if (counter == nullptr || found == operators_.end() || !value) return nullptr;
                     for (const size_t task : found->second.runs) {
                       counter->set(task, is_time ? *value / 1000 : *value);
                     }
                     return nullptr;
                   });
  }

  void read_collectives() {
    const std::vector<std::string> columns{"startNs", "endNs",    "opName",       "opType",
                                           "opId",    "deviceId", "connectionId", "groupName"};
    file_.each_row("COMMUNICATION_OP", columns, profile_, [&](const SqliteRow& row) {
      const Collective& parts = collectives_[row.integer(4).value_or(kNone)];
      const Task task =
          row.timed(Task{.correlation = row.integer(6).value_or(kNone),
                         .name = profile_.intern(strings_.text(row, 2)),
                         .type = text(row, 3),
                         .core = profile_.intern("COMMUNICATION"),
                         .signature = profile_.intern(CallSignature{.arguments = text(row, 7)}),
                         .device = row.id(5, parts.device != kNone ? parts.device : usual_device_),
                         .work = Work::kCommunication},
                    0);
      const char* fault = profile_.add(task);
      if (fault == nullptr && !parts.transfers.empty()) set_peer_wait(profile_, parts.transfers);
      return fault;
    });
  }

  void read_context() {
    file_.each_row("CANN_API", {"startNs", "endNs", "connectionId", "name", "globalTid"}, profile_,
                   [&](const SqliteRow& row) {
                     const HostEvent call{
                         .correlation = row.integer(2).value_or(kNone),
                         .name = text(row, 3),
                         .thread = static_cast<int32_t>(row.integer(4).value_or(0))};
                     return profile_.add(profile_.calls, row.timed(call, 0));
                   });
    file_.each_row("STEP_TIME", {"startNs", "endNs", "id"}, profile_, [&](const SqliteRow& row) {
      const HostEvent step{.name = profile_.intern("ProfilerStep#" + std::string(row.text(2)))};
      return profile_.add(profile_.ranges, row.timed(step, 0));
    });
    file_.each_row("NPU_INFO", {"id", "name"}, profile_, [&](const SqliteRow& row) {
      profile_.chips[row.id(0, 0)].name = profile_.texts[profile_.intern(row.text(1))];
      return nullptr;
    });
    file_.each_row("RANK_DEVICE_MAP", {"rankId"}, profile_, [&](const SqliteRow& row) {
      if (row.id(0, kNone) != kNone) profile_.rank = row.id(0, kNone);
      return nullptr;
    });
  }

  SqliteFile& file_;
  Profile& profile_;
  StringTable strings_;
  std::unordered_map<int64_t, Operator> operators_;
  std::unordered_map<int64_t, int64_t> parts_;  ///< A task's collective.
  std::unordered_map<int64_t, Collective> collectives_;
  int32_t usual_device_ = 0;
};

}  // namespace

/// In a ring a rank also pauses between pieces, so only the longest pause is surely a wait.
void set_peer_wait(Profile& profile, std::vector<std::pair<Nanos, Nanos>> transfers) {
  const Task& task = profile.tasks.back();
  const Nanos end = task.start + task.duration;
  transfers.emplace_back(end, end);
  std::ranges::sort(transfers);
  Nanos longest = 0;
  Nanos busy_until = task.start;
  for (const auto& [first, last] : transfers) {
    longest = std::max(longest, std::clamp(first, task.start, end) - busy_until);
    busy_until = std::clamp(last, busy_until, end);
  }
  profile.set_counter(profile.counter("peer_wait(us)"), static_cast<double>(longest) / 1000);
}

void read_ascend_database(SqliteFile& file, Profile& profile) {
  AscendDatabase(file, profile).read();
}

}  // namespace opgauge
