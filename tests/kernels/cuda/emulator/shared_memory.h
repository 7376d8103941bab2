#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace opgauge::cuda {

/// A block's shared memory. It starts as NaNs. It throws a Fault for any two accesses that no
/// barrier orders and of which one writes, whichever way round they happen to run.
class SharedMemory {
 public:
  /// For a reader that is a whole warp.
  static constexpr int kSeveral = -1;

  explicit SharedMemory(int64_t bytes) : cells_(bytes / 4) {}

  /// The barriers so far.
  int epoch() const { return epoch_; }
  void pass_barrier() { ++epoch_; }

  void read(int thread, int offset, int bytes, void* to);
  void write(int thread, int offset, int bytes, const void* from);

  /// An asynchronous copy may land at any time from its start until its thread waits for it.
  void start_copy(int thread, int offset, int bytes, const void* from);
  void finish_copy(int offset, int bytes);

 private:
  struct Access {
    int thread = 0;
    int epoch = -1;
  };
  struct Cell {
    uint32_t bits = ~0U;
    Access written;
    Access read;
    bool is_awaited = false;
  };

  std::span<Cell> cells_at(int offset, int bytes);
  bool races(Access earlier, int thread) const;

  std::vector<Cell> cells_;
  int epoch_ = 0;
};

}  // namespace opgauge::cuda
