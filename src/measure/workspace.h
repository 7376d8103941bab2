#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.h"
#include "ops/problem.h"
#include "worker/protocol.h"

namespace opgauge {

/// A case's tensors, in one block that all its workers share: where pages land in the cache is a
/// bias of its own. Each input has room to slide, and each tensor lies between guard bytes.
class Workspace {
 public:
  static constexpr int64_t kMostCallsPerBatch = 8192;

  /// An output element whose bytes all have this value, NaN or -1, was most likely never written.
  static constexpr std::byte kPoison{0xff};

  static double bytes_needed(const Signature& signature);

  Workspace(Device& device, const Signature& signature);

  const SharedMemory& memory() const { return *memory_; }
  const std::vector<TensorSlot>& inputs() const { return inputs_; }
  const std::vector<TensorSlot>& outputs() const { return outputs_; }

  /// New input values, enough for batches of up to `calls` calls.
  void refill(uint64_t seed, int64_t calls);

  void poison_outputs();

  /// The inputs as the batch's last call saw them.
  std::vector<const void*> inputs_of_last_call(const Batch& batch) const;

  const void* output_data(size_t output) const;

  /// What a kernel wrote where it must not, if anything. Repairs it for the next one.
  std::optional<std::string> find_stray_write();

 private:
  std::byte* at(int64_t offset) const { return memory_->bytes().data() + offset; }
  int64_t filled_elements(const TensorSlot& input) const;
  std::optional<std::string> find_changed_input(size_t input) const;
  std::optional<std::string> find_broken_guard(const TensorSlot& slot, int64_t size) const;
  void restore();

  std::vector<TensorSlot> inputs_;
  std::vector<TensorSlot> outputs_;
  std::unique_ptr<SharedMemory> memory_;
  uint64_t seed_ = 0;
  int64_t calls_ = 0;
};

}  // namespace opgauge
