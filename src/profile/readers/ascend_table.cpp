#include <algorithm>
#include <map>

#include "base/large_vector.h"
#include "profile/ascend_columns.h"
#include "profile/readers/readers.h"
#include "profile/readers/table.h"

namespace opgauge {
namespace {

/// Columns that were renamed are kept under the name that the conditions use.
std::string usual_title(const Header& header, size_t column) {
  static const std::map<std::string_view, std::string_view> kRenamed{
      {"wait_time", "Task Wait Time(us)"},
      {"block_num", "Block Dim"},
      {"mix_block_num", "Mix Block Dim"}};
  const auto renamed = kRenamed.find(header.fields[column]);
  return renamed != kRenamed.end() ? std::string(renamed->second) : header.titles[column];
}

class AscendTable {
 public:
  AscendTable(Table& table, Profile& profile)
      : table_(table),
        profile_(profile),
        name_(claim({"op_name", "name"})),
        type_(claim({"op_type", "type"})),
        core_(claim({"task_type", "accelerator_core"})),
        device_(claim({"device_id"})),
        stream_(claim({"stream_id"})),
        step_(claim({"step_id"})),
        calls_(claim({"calls"})),
        start_(table.time_column({"task_start_time", "start_time"}, 3)),
        duration_(table.time_column({"task_duration", "duration"}, 3)) {
    claimed_.insert(claimed_.end(), {start_.index, duration_.index});
    claim({"framework_operator"});  // Like "Calls", it is in the tables that opgauge exports.
    for (size_t i = 0; i < signature_.size(); ++i) {
      signature_[i] = claim({field_name(kSignatureColumns[i].title)});
    }
    for (size_t column = 0; column < table.header().fields.size(); ++column) {
      if (std::ranges::count(claimed_, column) > 0) continue;
      if (Counter* counter = profile.counter(usual_title(table.header(), column))) {
        counters_.emplace_back(table.column({table.header().fields[column]}), counter);
      }
    }
  }

  void read() {
    const bool has_unit =
        start_.index == Header::kAbsent || table_.header().titles[start_.index].ends_with(')');
    const size_t first = profile_.tasks.size();
    constexpr size_t kMostReserved = 16'000'000;
    const size_t rows = first + std::min(table_.likely_rows(), kMostReserved);
    reserve_large(profile_.tasks, rows);
    for (const auto& [column, counter] : counters_) reserve_large(counter->values, rows);
    table_.each_row([&] { read_row(has_unit); });
    if (!has_unit) settle_unit(std::span(profile_.tasks).subspan(first));
  }

 private:
  size_t claim(std::initializer_list<std::string_view> choices) {
    return claimed_.emplace_back(table_.column(choices));
  }

  void read_row(bool has_unit) {
    const Decimal::Rounded duration = table_.time(duration_);
    Task task{.start = table_.stamp(has_unit ? start_ : TimeColumn{start_.index, 0}),
              .duration = duration.whole,
              .name = profile_.intern(table_.text(name_)),
              .type = profile_.intern(table_.text(type_)),
              .core = profile_.intern(table_.text(core_)),
              .signature = signature(),
              .device = table_.id(device_, 0),
              .stream = table_.id(stream_, kNone),
              .step = table_.id(step_, kNone),
              .count = static_cast<uint32_t>(std::max(1, table_.id(calls_, 1))),
              .extra_ps = duration.thousandths};
    if (task.name == 0) task.name = task.type != 0 ? task.type : profile_.intern("N/A");
    if (task.core != 0 && (task.core == hccl_ || task.core == communication_)) {
      task.work = Work::kCommunication;
    }
    table_.add(task);
    if (!has_unit) {
      thousandths_.push_back(task.start == kNoTime ? 0
                                                   : table_.time({start_.index, 0}).thousandths);
    }
    for (const auto& [column, counter] : counters_) {
      profile_.set_counter(counter, table_.number(column));
    }
  }

  /// Few rows differ in these cells, so they are looked up together.
  uint32_t signature() {
    key_.clear();
    for (const size_t column : signature_) key_.append(table_.raw(column)).push_back('\n');
    const TextId id = keys_.intern(key_);
    if (id == signatures_.size()) {
      CallSignature parts;
      for (size_t i = 0; i < signature_.size(); ++i) {
        parts.*kSignatureColumns[i].member =
            intern_ascend_text(table_.text(signature_[i]), profile_);
      }
      signatures_.push_back(profile_.intern(parts));
    }
    return signatures_[id];
  }

  /// Starts without a unit were read as nanoseconds. If so, most tasks would begin long before
  /// the previous one ends, then they are microseconds.
  void settle_unit(std::span<Task> tasks) {
    int64_t crowded = 0;
    for (size_t i = 1; i < tasks.size(); ++i) {
      if (tasks[i].start == kNoTime || tasks[i - 1].start == kNoTime) continue;
      crowded += std::abs(tasks[i].start - tasks[i - 1].start) < tasks[i - 1].duration / 2 ? 1 : -1;
    }
    constexpr Nanos kLargestMicros = 4'000'000'000'000'000;
    const bool are_micros =
        crowded > 0 && std::ranges::max(tasks, {}, &Task::start).start < kLargestMicros;
    for (size_t i = 0; are_micros && i < tasks.size(); ++i) {
      if (tasks[i].start != kNoTime) tasks[i].start = 1000 * tasks[i].start + thousandths_[i];
    }
    profile_.warn("unit-inferred",
                  std::string("The start times name no unit; their spacing suggests ") +
                      (are_micros ? "microseconds" : "nanoseconds"),
                  Caveat::Severity::kNote);
  }

  Table& table_;
  Profile& profile_;
  std::vector<size_t> claimed_;
  size_t name_, type_, core_, device_, stream_, step_, calls_;
  TimeColumn start_, duration_;
  TextId hccl_ = profile_.intern("HCCL");
  TextId communication_ = profile_.intern("COMMUNICATION");
  std::array<size_t, kSignatureColumns.size()> signature_{};
  std::vector<std::pair<size_t, Counter*>> counters_;
  std::string key_;
  Texts keys_;
  std::vector<uint32_t> signatures_{0};
  std::vector<int16_t> thousandths_;
};

}  // namespace

void read_ascend_table(Table& table, Profile& profile) { AscendTable(table, profile).read(); }

}  // namespace opgauge
