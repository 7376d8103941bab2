#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/texts.h"
#include "model/caveat.h"

// What every reader fills: one process's capture, in tables that name no vendor.

namespace opgauge {

using Nanos = int64_t;

inline constexpr Nanos kNoTime = std::numeric_limits<Nanos>::min();
inline constexpr int32_t kNone = -1;

/// The device of a trace that shows no other: its tasks are the host's operators.
inline constexpr int32_t kHostDevice = -2;

enum class Vendor : uint8_t { kUnknown, kAscend, kNvidia, kAmd, kCpu };
inline constexpr std::array<std::string_view, 5> kVendorNames{"unknown", "ascend", "nvidia", "amd",
                                                              "cpu"};

enum class Work : uint8_t { kCompute, kCommunication, kCopy };

/// How an operator was called. Tensors are separated by ';' and sizes by ',', as msprof does.
struct CallSignature {
  TextId input_shapes = 0;
  TextId input_types = 0;
  TextId input_formats = 0;
  TextId output_shapes = 0;
  TextId output_types = 0;
  TextId output_formats = 0;
  TextId state = 0;
  TextId hf32 = 0;
  TextId arguments = 0;  ///< The values of those that are not tensors; a collective's group.
  TextId input_strides = 0;

  auto operator<=>(const CallSignature&) const = default;
};

/// Something that ran on a device.
struct Task {
  Nanos start = kNoTime;
  Nanos duration = 0;
  int64_t correlation = kNone;  ///< Equal to that of the call that launched it.
  TextId name = 0;
  TextId type = 0;  ///< Ascend's operator type, or the framework's operator.
  TextId core = 0;  ///< Ascend's task type, or a copy's direction.
  uint32_t signature = 0;
  int32_t device = 0;
  int32_t stream = kNone;
  int32_t step = kNone;
  int32_t launch = kNone;  ///< In `calls`.
  int32_t caller = kNone;  ///< In `operators`.
  uint32_t count = 1;      ///< A summary's row stands for many, and `duration` is their total.
  int16_t extra_ps = 0;    ///< What rounding `duration` lost, so that totals stay exact.
  Work work = Work::kCompute;
  bool is_execution = true;  ///< Kernels are; copies and the host's operators are not.
};

/// An exact sum of tasks.
struct Total {
  int64_t count = 0;
  Nanos whole = 0;
  int64_t extra_ps = 0;

  void add(const Task& task) {
    count += task.count;
    whole += task.duration;
    extra_ps += task.extra_ps;
  }
  Nanos time() const { return whole + (extra_ps + (extra_ps < 0 ? -500 : 500)) / 1000; }
};

/// Something that ran on a thread of the host.
struct HostEvent {
  Nanos start = 0;
  Nanos duration = 0;
  int64_t correlation = kNone;
  TextId name = 0;
  uint32_t signature = 0;
  int32_t thread = 0;
  int32_t parent = kNone;  ///< The operator around it.

  Nanos end() const { return start + duration; }
};

struct Step {
  int32_t id;
  Nanos start;
  Nanos end;
};

/// A number that some tasks have: a hardware counter, or a size of the launch.
struct Counter {
  std::string header;
  std::vector<double> values;  ///< By task. NaN where it is missing.

  void set(size_t task, double value) {
    if (values.size() == task) return values.push_back(value);
    if (values.size() < task) values.resize(task + 1, std::numeric_limits<double>::quiet_NaN());
    values[task] = value;
  }
};

struct Chip {
  std::string name;
  std::map<std::string, double> properties;
};

/// "Task Wait Time(us)" is `task_wait_time`.
std::string field_name(std::string_view header);

class Profile {
 public:
  std::string format;
  Vendor vendor = Vendor::kUnknown;
  std::vector<std::string> files;
  std::optional<int64_t> rank;
  bool has_exponent_stamps = false;  ///< As a spreadsheet writes them: 1.69512E+15.

  Texts texts;
  std::vector<CallSignature> signatures{1};
  std::vector<Task> tasks;                  ///< Once loaded, by device and then by start.
  std::map<std::string, Counter> counters;  ///< By field name.
  std::vector<std::string> counter_order;
  std::vector<HostEvent> operators;  ///< The framework's.
  std::vector<HostEvent> calls;      ///< To the device's runtime.
  std::vector<HostEvent> ranges;     ///< The user's annotations.
  std::vector<Step> steps;
  std::map<int32_t, Chip> chips;
  std::vector<Caveat> caveats;

  /// Counters that it refuses are not read.
  std::function<bool(const std::string& field)> keeps_counter;

  /// Mends bytes that are not UTF-8.
  TextId intern(std::string_view text);
  uint32_t intern(const CallSignature& signature);

  /// Null if it is not kept.
  Counter* counter(std::string_view header);

  /// Sets a counter of the latest task, if there is a value and it is kept.
  void set_counter(Counter* counter, std::optional<double> value) const {
    if (counter != nullptr && value) counter->set(tasks.size() - 1, *value);
  }

  /// Each returns why the record is impossible and was not added, or null.
  const char* add(const Task& task);
  const char* add(std::vector<HostEvent>& events, const HostEvent& event);

  /// Counts one more record under the caveat of this kind in the latest file.
  void tally(Caveat::Severity severity, std::string_view kind, std::string_view message,
             std::string place, int64_t count = 1);
  void skip(std::string_view place, std::string_view cause, int64_t count = 1);
  void warn(std::string_view kind, std::string message,
            Caveat::Severity severity = Caveat::Severity::kWarning);
  bool has_caveat(std::string_view kind) const;

  /// What its time is added up under: the operator's type on Ascend, else the kernel's name.
  TextId operator_of(const Task& task) const {
    return vendor == Vendor::kAscend && task.type != 0 ? task.type : task.name;
  }

  /// A host operator's duration leaves out the operators inside it; its end does not.
  Nanos end_of(const Task& task) const {
    return task.device == kHostDevice ? operators[task.caller].end() : task.start + task.duration;
  }

  /// The tasks of each device.
  std::vector<std::span<const Task>> devices() const;

 private:
  const char* check_times(Nanos start, Nanos duration);

  std::map<CallSignature, uint32_t> signature_ids_{{CallSignature{}, 0}};
  std::map<TextId, TextId> mended_;
  Nanos time_added_ = 0;
};

}  // namespace opgauge
