#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace opgauge::cpu {

/// Asks for the next block's memory a little at a time, while this block is computed. Windows jump
/// between rows, which a CPU's own prefetcher follows badly; and one core reaches its bandwidth
/// only with several streams, each in order.
class ReadAhead {
 public:
  using Region = std::span<const std::byte>;

  void start(std::span<const Region> regions) {
    regions_ = regions;
    left_ = 0;
    owed_ = 0;
  }

  /// Call it often and for little, so that the waits overlap with work.
  [[gnu::always_inline]] void fetch(int64_t bytes) {
    for (owed_ += bytes; owed_ > 0 && (left_ > 0 || next_region()); owed_ -= kStreams * kLine) {
      _Pragma("GCC unroll 4") for (int64_t stream = 0; stream < kStreams; ++stream) {
        __builtin_prefetch(at_ + stream * stream_length_, 0, 2);
      }
      at_ += kLine;
      left_ -= kLine;
    }
  }

 private:
  static constexpr int64_t kStreams = 4;
  static constexpr int64_t kLine = 64;

  [[gnu::always_inline]] bool next_region() {
    if (regions_.empty()) return false;
    at_ = regions_.front().data();
    left_ = stream_length_ =
        (static_cast<int64_t>(regions_.front().size()) / (kStreams * kLine) + 1) * kLine;
    regions_ = regions_.subspan(1);
    return true;
  }

  std::span<const Region> regions_;
  const std::byte* at_ = nullptr;
  int64_t stream_length_ = 0;
  int64_t left_ = 0;
  int64_t owed_ = 0;
};

/// How fast a loop reads ahead: in bytes for each vector that it loads.
struct Pace {
  ReadAhead* ahead;
  int64_t bytes;

  [[gnu::always_inline]] void after(int64_t vectors) const {
    if (bytes > 0) ahead->fetch(vectors * bytes);
  }
};

}  // namespace opgauge::cpu
