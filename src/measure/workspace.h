#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.h"
#include "measure/exam.h"
#include "worker/protocol.h"

namespace opgauge {

/// A case's tensors, in one block that all its workers share: where pages land in the cache is a
/// bias of its own. Each tensor lies between guard bytes.
class Workspace {
 public:
  static constexpr int64_t kMostCallsPerBatch = 8192;

  /// An output element whose bytes all have this value, NaN or -1, was most likely never written.
  static constexpr std::byte kPoison{0xff};

  static double bytes_needed(const Exam& exam);

  /// Every tensor lies at a multiple of `alignment` in every call.
  Workspace(Device& device, const Exam& exam, int64_t alignment = 64);

  /// For given values: writes the inputs' sources. A generator gives other values for each number.
  std::function<void(int64_t number)> draw;

  const SharedMemory& memory() const { return *memory_; }
  const std::vector<TensorSlot>& inputs() const { return inputs_; }
  const std::vector<TensorSlot>& outputs() const { return outputs_; }

  /// New input values, enough for batches of up to `calls` calls.
  void refill(uint64_t seed, int64_t calls, const Trial* trial = nullptr);
  const Trial* trial() const { return trial_; }

  /// From here on, the same refills give the same values as they did from the start.
  void rewind() { draws_ = 0; }

  /// Poisons the outputs for a batch that is about to run.
  void expect(const Batch& batch);

  /// The inputs as that batch's last call found them, and a number that names those values.
  std::vector<const void*> inputs_of_last_call();
  uint64_t stamp() const;

  const void* output_data(size_t output) const { return at(outputs_[output].offset); }
  uint64_t glance() const;

  /// What a kernel wrote where it must not, if anything. Repairs it for the next one.
  std::optional<std::string> find_stray_write();

 private:
  std::byte* at(int64_t offset) const { return memory_->bytes().data() + offset; }
  void write_values(bool draws);
  int64_t filled_elements(const TensorSlot& input) const;
  void make_random(size_t input, Range range, void* destination) const;
  void replay_last_call(size_t input, Range range, void* destination) const;
  bool has_changed(size_t input) const;
  std::optional<std::string> find_broken_guard(const TensorSlot& slot, int64_t size) const;

  const Exam& exam_;
  int64_t room_;  ///< After each input.
  std::vector<TensorSlot> inputs_;
  std::vector<TensorSlot> outputs_;
  std::vector<int64_t> originals_;  ///< By input: where a writable one's old values are put back.
  std::unique_ptr<SharedMemory> memory_;

  uint64_t seed_ = 0;
  int64_t calls_ = 0;
  const Trial* trial_ = nullptr;
  int64_t draws_ = 0;
  Batch batch_;
  bool batch_ran_ = false;  ///< On the present values.
};

}  // namespace opgauge
