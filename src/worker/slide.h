#pragma once

#include <cstddef>
#include <cstdint>

#include "base/random.h"

namespace opgauge {

/// Moves each input forward through its buffer before every call, so that no two calls see the same
/// values. The coordinator replays it from the seed to learn what the last call saw.
class Slide {
 public:
  static constexpr int64_t kShortStep = 64;
  static constexpr int64_t kLongStep = 128;

  /// Batches start anywhere in a page, so that no one alignment of the tensors decides a result.
  static constexpr int64_t kStartRange = 4096;

  /// The room that an input needs after its end for a batch of that many calls.
  static constexpr int64_t room_for(int64_t calls) { return kStartRange + calls * kLongStep; }

  explicit Slide(uint64_t seed) : random_(seed) {}

  /// Where the next input starts, in bytes. Ask once for each input, in order.
  int64_t start() { return random_.below(kStartRange / kShortStep) * kShortStep; }

  void next_call() { bits_ = random_.next(); }

  int64_t step(size_t input) const { return kShortStep << ((bits_ >> (input % 64)) & 1); }

 private:
  Random random_;
  uint64_t bits_ = 0;
};

}  // namespace opgauge
