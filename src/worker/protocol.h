#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/settings.h"
#include "base/timer.h"
#include "tensor/shape.h"

// What the coordinator and a worker say to each other: one line of JSON each way, in turn.

namespace opgauge {

/// The descriptors that a worker inherits.
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kMemoryDescriptor = 4;

/// Set in a worker that runs under a profiler: to a folder for torch's, else to nothing.
inline constexpr const char* kProfiledVariable = "OPGAUGE_PROFILED";

struct TensorSlot {
  TensorSpec spec;
  int64_t offset = 0;  ///< In the shared memory, in bytes.

  /// An input either slides, or is written anew before each call from the values at `source`.
  int64_t source = kSlides;
  bool rolls = false;
  bool scales = false;
  bool writable = false;
  int64_t alignment = 64;  ///< That it keeps as it slides.

  static constexpr int64_t kSlides = -1;
};

/// Asks for the implementation's library version.
struct Describe {};

/// Fixes the problem. Comes before any batch, and again only if the reply `can_restart`.
struct Prepare {
  std::string op;
  std::vector<TensorSlot> inputs;
  std::vector<TensorSlot> outputs;  ///< One that replaces an input has that one's offset.
  Settings attributes;
  Settings parameters;
  int threads = 1;
  std::string memo;
  Timer timer = Timer::kWall;
  bool sync_each_call = false;
  std::string definition;  ///< For Python: what the probe of a user's operator found, in JSON.
  std::string device = "cpu";
  bool pin_memory = false;
  bool meters_memory = false;  ///< Inspect will be asked what it holds of an accelerator's.
};

/// A run of calls, each on other values.
struct Batch {
  uint64_t slide_seed = 0;
  int64_t warmup_calls = 0;
  int64_t timed_calls = 1;
  bool cold = false;
  bool for_checking = false;  ///< Given values stay as they are, and new memory holds poison.
  bool withholds = false;     ///< See Device::withhold. Its times mean nothing.
  bool sustained = false;     ///< For meters: only calls, with no timer and no copies.

  int64_t calls() const { return warmup_calls + timed_calls; }
};

/// Asks it to wait a moment, and to answer `wrong` if its outputs change meanwhile.
struct Linger {};

/// Asks what it has loaded and used so far.
struct Inspect {};

/// A question for Python, in JSON. The answer is the reply's `data`.
struct Query {
  std::string json;
};

using Order = std::variant<Describe, Prepare, Batch, Linger, Inspect, Query>;

struct Reply {
  /// kBusy is a failure that may pass.
  enum class Outcome : uint8_t { kOk, kUnsupported, kFailed, kBusy, kWrong };

  Outcome outcome = Outcome::kOk;
  std::string message;
  std::string memo;
  std::string data;
  Seconds clock{0};  ///< The worker's own, as it answers.

  /// Of Prepare: a new process would be costly, and another Prepare starts this one afresh.
  bool can_restart = false;

  // Of a batch.
  Seconds elapsed{0};   ///< Its timed calls together.
  Seconds wall{0};      ///< All of it.
  uint64_t glance = 0;  ///< At the outputs, as the last call returned.
  int64_t page_faults = 0;

  // For Inspect.
  std::vector<std::string> files;
  int64_t memory_bytes = 0;  ///< The most that it has held besides its inputs and outputs.
  Seconds cpu_time{0};
};

std::string encode(const Order& order);
std::string encode(const Reply& reply);

/// These throw std::exception for a line that is not a message.
Order decode_order(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace opgauge
