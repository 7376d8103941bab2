#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/decimal.h"
#include "base/text.h"
#include "profile/readers/readers.h"
#include "profile/readers/trace_stream.h"

namespace opgauge {
namespace {

enum class Role : uint8_t { kUnknown, kKernel, kCopy, kOperator, kCall, kRange, kNotWork };

Role role_of(std::string_view category) {
  static const std::map<std::string, Role> kRoles{{"kernel", Role::kKernel},
                                                  {"gpu_memcpy", Role::kCopy},
                                                  {"gpu_memset", Role::kCopy},
                                                  {"memcpy", Role::kCopy},
                                                  {"memset", Role::kCopy},
                                                  {"cpu_op", Role::kOperator},
                                                  {"operator", Role::kOperator},
                                                  {"cuda_runtime", Role::kCall},
                                                  {"cuda_driver", Role::kCall},
                                                  {"xpu_runtime", Role::kCall},
                                                  {"runtime", Role::kCall},
                                                  {"user_annotation", Role::kRange},
                                                  {"gpu_user_annotation", Role::kNotWork},
                                                  {"cuda_sync", Role::kNotWork},
                                                  {"cuda_event", Role::kNotWork},
                                                  {"python_function", Role::kNotWork},
                                                  {"overhead", Role::kNotWork},
                                                  {"trace", Role::kNotWork}};
  const auto found = kRoles.find(lowercase(category));
  return found != kRoles.end() ? found->second : Role::kUnknown;
}

[[gnu::always_inline]] inline std::optional<Decimal::Rounded> scaled(std::string_view text,
                                                                     int power) {
  const auto number = parse_decimal(text);
  return number ? number->scaled(power) : std::nullopt;
}

std::optional<double> number_in(std::string_view text) {
  const auto number = parse_decimal(text);
  return number ? std::optional(number->value()) : std::nullopt;
}

/// The first of two that ends in a number, as "stream 7" does.
int32_t id_in(std::string_view first, std::string_view second, int32_t otherwise) {
  for (const std::string_view text : {first, second}) {
    const auto number = scaled(text.substr(text.rfind(' ') + 1), 0);
    if (number && number->whole >= 0 && number->whole <= INT32_MAX) {
      return static_cast<int32_t>(number->whole);
    }
  }
  return otherwise;
}

class Kineto {
 public:
  explicit Kineto(Profile& profile)
      : profile_(profile), counters_(profile), occupancy_(profile.counter("occupancy_pct")) {}

  const char* read(const TraceEvent& event) {
    // Like events come in runs.
    if (event.category != categories_[category_]) category_ = categories_.intern(event.category);
    if (category_ == roles_.size()) roles_.push_back({role_of(event.category)});
    ++roles_[category_].count;
    const Role role = roles_[category_].role;
    if (role == Role::kUnknown || role == Role::kNotWork) return nullptr;
    const auto start = scaled(event.start, 3);
    const auto duration = scaled(event.duration, 3);
    if (!start || !duration) return "it has no number in ts or dur";
    const auto correlation = scaled(event.correlation, 0);
    const int64_t id = correlation ? correlation->whole : kNone;
    if (role == Role::kKernel || role == Role::kCopy) {
      Task task = role == Role::kCopy ? copy_named(event.name, profile_) : kernel(event);
      task.start = start->whole;
      task.duration = duration->whole;
      task.extra_ps = duration->thousandths;
      task.correlation = id;
      return add(task, event);
    }
    const HostEvent host{.start = start->whole,
                         .duration = duration->whole,
                         .correlation = id,
                         .name = profile_.intern(event.name),
                         .signature = role == Role::kOperator ? signature(event) : 0,
                         .thread = thread(event)};
    return profile_.add(role == Role::kOperator ? profile_.operators
                        : role == Role::kCall   ? profile_.calls
                                                : profile_.ranges,
                        host);
  }

  void finish() {
    for (TextId id = 0; id < roles_.size(); ++id) {
      if (roles_[id].role != Role::kUnknown || roles_[id].count == 0) continue;
      profile_.tally(Caveat::Severity::kWarning, "unknown-events",
                     "Events of unknown kinds were not counted, and may be a device's work",
                     fmt::format("{} of '{:.60}'", roles_[id].count, valid_utf8(categories_[id])),
                     roles_[id].count);
    }
    profile_.vendor = vendor();
  }

 private:
  struct Category {
    Role role;
    int64_t count = 0;
  };

  /// AMD's calls are filed under `cuda_runtime` too.
  Vendor vendor() const {
    for (const HostEvent& call : profile_.calls) {
      const std::string_view name = profile_.texts[call.name];
      if (name.starts_with("hip")) return Vendor::kAmd;
      if (name.starts_with("cu")) return Vendor::kNvidia;
    }
    for (const auto& [id, chip] : profile_.chips) {
      if (chip.name.starts_with("AMD")) return Vendor::kAmd;
      if (chip.name.starts_with("NVIDIA") || chip.name.starts_with("Tesla")) return Vendor::kNvidia;
    }
    return Vendor::kUnknown;
  }

  int32_t thread(const TraceEvent& event) {
    if (event.process != last_process_ || event.thread != last_thread_) {
      last_process_ = event.process;
      last_thread_ = event.thread;
      thread_ = static_cast<int32_t>(threads_.intern(last_process_ + "/" + last_thread_));
    }
    return thread_;
  }

  TextId list(std::string_view json) {
    flatten_list(json, text_);
    return profile_.intern(text_);
  }

  uint32_t signature(const TraceEvent& event) {
    if (event.shapes.empty()) return 0;
    text_.assign(event.shapes).append(event.types).append(event.arguments).append(event.strides);
    const TextId id = signature_texts_.intern(text_);
    if (id == signatures_.size()) {
      signatures_.push_back(profile_.intern(CallSignature{.input_shapes = list(event.shapes),
                                                          .input_types = list(event.types),
                                                          .arguments = list(event.arguments),
                                                          .input_strides = list(event.strides)}));
    }
    return signatures_[id];
  }

  Task kernel(const TraceEvent& event) {
    Task task{.name = profile_.intern(event.name.empty() ? "(unnamed)" : event.name)};
    if (!event.message_size.empty()) {
      task.signature =
          profile_.intern(CallSignature{.input_shapes = profile_.intern(event.message_size),
                                        .input_types = profile_.intern(event.message_type),
                                        .arguments = profile_.intern(event.group)});
    }
    return task;
  }

  std::optional<double> volume(std::string_view json) {
    if (json.empty()) return std::nullopt;
    flatten_list(json, text_);
    double product = 1;
    for (const std::string& size : split(text_, ';')) product *= number_in(size).value_or(0);
    return product > 0 ? std::optional(product) : std::nullopt;
  }

  const char* add(Task task, const TraceEvent& event) {
    task.device = id_in(event.device, event.process, 0);
    task.stream = id_in(event.stream, event.thread, kNone);
    if (const char* fault = profile_.add(task)) return fault;
    profile_.set_counter(counters_.blocks, volume(event.grid));
    profile_.set_counter(counters_.block_threads, volume(event.block));
    profile_.set_counter(counters_.registers, number_in(event.registers));
    profile_.set_counter(counters_.shared_bytes, number_in(event.shared_bytes));
    profile_.set_counter(counters_.bytes, number_in(event.bytes));
    profile_.set_counter(occupancy_, number_in(event.occupancy));
    return nullptr;
  }

  Profile& profile_;
  LaunchCounters counters_;
  Counter* occupancy_;
  Texts categories_;
  std::vector<Category> roles_{{Role::kUnknown}};
  TextId category_ = 0;
  Texts threads_;
  std::string last_process_;
  std::string last_thread_;
  int32_t thread_ = 0;
  Texts signature_texts_;
  std::vector<uint32_t> signatures_{0};
  std::string text_;
};

}  // namespace

void read_kineto(ByteStream& stream, Profile& profile) {
  Kineto kineto(profile);
  stream_trace(stream, profile, [&](const TraceEvent& event) { return kineto.read(event); });
  kineto.finish();
}

}  // namespace opgauge
