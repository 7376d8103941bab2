#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace opgauge {

/// SplitMix64. Unlike <random>'s distributions, a seed gives the same values with every library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
  }

  /// Uniform in [0, limit).
  int64_t below(int64_t limit) {
    return static_cast<int64_t>(next() % static_cast<uint64_t>(limit));
  }

  /// Uniform in [low, high].
  int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }

  /// Uniform in [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[next() % count]);
    }
  }

 private:
  uint64_t state_;
};

}  // namespace opgauge
