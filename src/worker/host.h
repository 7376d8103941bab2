#pragma once

#include <span>
#include <vector>

#include "base/arithmetic.h"
#include "worker/guest.h"

namespace opgauge {

/// Calls one implementation on one problem, and times it. Passes on the guest's Refusals.
class Host {
 public:
  Host(Device& device, Guest& guest, std::span<std::byte> memory, Prepare problem)
      : device_(device), guest_(guest), memory_(memory), problem_(std::move(problem)) {}
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() { guest_.release(); }

  Reply prepare();
  Reply run(const Batch& batch);
  Reply linger();

 private:
  Seconds time_calls(const Batch& batch, Range calls, bool cold);
  void rewrite_inputs(const Batch& batch, int64_t call);
  bool rewrites() const;
  Range place_of(size_t input, int64_t call) const;
  void withhold_inputs(int64_t call);
  void evict_tensors(int64_t call);
  uint64_t glance() const;

  Device& device_;
  Guest& guest_;
  std::span<std::byte> memory_;
  Prepare problem_;
  std::vector<int64_t> offsets_;
  std::vector<Range> touched_;  ///< By the last batch.
  uint64_t last_glance_ = 0;
};

}  // namespace opgauge
