#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/settings.h"
#include "tensor/shape.h"

// What the coordinator and a worker say to each other: one line of JSON each way, in turn.

namespace opgauge {

/// The descriptors that a worker inherits.
inline constexpr int kChannelDescriptor = 3;
inline constexpr int kMemoryDescriptor = 4;

struct TensorSlot {
  TensorSpec spec;
  int64_t offset = 0;  ///< In the shared memory, in bytes.
};

/// Asks for the plugin's library version.
struct Describe {};

/// Fixes the problem. Comes once, before any batch.
struct Prepare {
  std::string op;
  std::vector<TensorSlot> inputs;
  std::vector<TensorSlot> outputs;
  Settings attributes;
  Settings parameters;
  int threads = 1;
  std::string memo;
};

/// A run of calls, with the inputs sliding before each.
struct Batch {
  uint64_t slide_seed = 0;
  int64_t warmup_calls = 0;
  int64_t timed_calls = 1;
  bool cold = false;

  int64_t calls() const { return warmup_calls + timed_calls; }
};

using Order = std::variant<Describe, Prepare, Batch>;

struct Reply {
  enum class Outcome : uint8_t { kOk, kUnsupported, kFailed };

  Outcome outcome = Outcome::kOk;
  std::string message;
  std::string memo;
  Seconds elapsed{0};  ///< Of a batch's timed calls together.
};

std::string encode(const Order& order);
std::string encode(const Reply& reply);

/// These throw std::exception for a line that is not a message.
Order decode_order(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace opgauge
