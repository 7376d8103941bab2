#pragma once

#include <vector>

#include "kernels/cpu/window/job.h"

namespace opgauge::cpu {

/// The memory that a thread's next block will touch, to be read ahead during the present one.
class Upcoming {
 public:
  explicit Upcoming(const WindowJob& job) : job_(job) {}

  /// Starts reading ahead, and returns how many bytes there are to read.
  int64_t start(const WindowBlock& present, const WindowBlock& next, const void* x,
                std::span<void* const> outputs, bool writes_past_cache);

  ReadAhead* reader() { return &reader_; }

 private:
  void add(const void* tensor, DType dtype, int64_t WindowAxis::* extent,
           const WindowBlock& region);

  const WindowJob& job_;
  std::vector<ReadAhead::Region> regions_;
  ReadAhead reader_;
};

}  // namespace opgauge::cpu
