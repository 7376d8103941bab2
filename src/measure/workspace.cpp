#include "measure/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/random.h"
#include "worker/feed.h"

namespace opgauge {
namespace {

constexpr int64_t kPage = 4096;
constexpr int64_t kUsualRoom = room_to_slide(Workspace::kMostCallsPerBatch, 64);

/// Near 1 in every floating-point type, so that adding a term to it shows. A NaN would hide that.
constexpr std::byte kGuard{0x3e};

}  // namespace

double Workspace::bytes_needed(const Exam& exam) {
  const Signature& signature = exam.signature;
  const auto tensors = static_cast<double>(signature.inputs.size() + signature.outputs.size());
  double bytes = signature.bytes() + tensors * (kUsualRoom + 3 * kPage);
  for (size_t i = 0; exam.rewrites() && i < exam.inputs.size(); ++i) {
    bytes += static_cast<double>(signature.inputs[i].bytes()) * (exam.inputs[i].writable ? 2 : 1);
  }
  return bytes;
}

Workspace::Workspace(Device& device, const Exam& exam, int64_t alignment)
    : exam_(exam), room_(exam.rewrites() ? 0 : room_to_slide(kMostCallsPerBatch, alignment)) {
  int64_t size = 0;
  const auto reserve = [&](int64_t bytes) {
    return std::exchange(size, size + round_up(bytes, kPage) + 2 * kGuardBytes) + kGuardBytes;
  };
  for (const TensorSpec& spec : exam.signature.inputs) {
    const InputRule& rule = exam.inputs[inputs_.size()];
    inputs_.push_back({spec, reserve(spec.bytes() + room_), TensorSlot::kSlides, rule.rolls,
                       rule.scales, rule.writable, alignment});
  }
  for (const TensorSpec& spec : exam.signature.outputs) {
    const std::optional<size_t> replaced = exam.replaces[outputs_.size()];
    outputs_.push_back({spec, replaced ? inputs_[*replaced].offset : reserve(spec.bytes())});
  }
  // Last, so that an accelerator need not mirror them.
  for (TensorSlot& input : inputs_) {
    if (exam.rewrites()) input.source = reserve(input.spec.bytes());
    originals_.push_back(input.writable ? reserve(input.spec.bytes()) : 0);
  }
  memory_ = device.allocate(size);
  std::ranges::fill(memory_->bytes(), kGuard);
}

void Workspace::refill(uint64_t seed, int64_t calls, const Trial* trial) {
  // Given values are costly to draw, and so are kept until a trial has changed them.
  const bool draws = draws_ == 0 || trial_ != nullptr;
  if (draws) ++draws_;
  seed_ = seed;
  calls_ = calls;
  trial_ = trial;
  write_values(draws);
}

void Workspace::write_values(bool draws) {
  batch_ran_ = false;
  if (exam_.values_are_given && draws) draw(draws_ - 1);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const TensorSlot& input = inputs_[i];
    const int64_t count = filled_elements(input);
    std::byte* values = at(exam_.rewrites() ? input.source : input.offset);
    if (!exam_.values_are_given) {
      make_random(i, {0, count}, values);
    } else if (trial_ != nullptr) {
      vary(input.spec.dtype, values, count, trial_->variations[i], {0, count}, values);
    }
  }
}

void Workspace::expect(const Batch& batch) {
  batch_ = batch;
  batch_ran_ = true;
  for (const TensorSlot& slot : outputs_) std::fill_n(at(slot.offset), slot.spec.bytes(), kPoison);
}

std::vector<const void*> Workspace::inputs_of_last_call() {
  const std::vector<int64_t> offsets = input_offsets(inputs_, batch_);
  std::vector<const void*> data;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].writable)
      replay_last_call(i, {0, inputs_[i].spec.elements()}, at(originals_[i]));
    data.push_back(
        at(inputs_[i].writable ? originals_[i] : offsets[offsets.size() - inputs_.size() + i]));
  }
  return data;
}

uint64_t Workspace::stamp() const {
  return Random(Random(seed_).next() + batch_.slide_seed).next() + batch_.calls();
}

uint64_t Workspace::glance() const { return glance_at(outputs_, at(0)); }

std::optional<std::string> Workspace::find_stray_write() {
  std::optional<std::string> found;
  for (const TensorSlot& slot : outputs_) {
    if (!found) found = find_broken_guard(slot, slot.spec.bytes());
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!found && has_changed(i)) found = "changed its input " + inputs_[i].spec.name;
    if (!found) found = find_broken_guard(inputs_[i], inputs_[i].spec.bytes() + room_);
  }
  if (found) {
    std::ranges::fill(memory_->bytes(), kGuard);
    write_values(true);
  }
  return found;
}

int64_t Workspace::filled_elements(const TensorSlot& input) const {
  return input.spec.elements() +
         std::min(room_, room_to_slide(calls_, input.alignment)) / size_of(input.spec.dtype);
}

void Workspace::make_random(size_t input, Range range, void* destination) const {
  const DType dtype = inputs_[input].spec.dtype;
  fill_random(dtype, seed_ + input, range, destination, exam_.inputs[input].values);
  if (trial_ == nullptr) return;
  vary(dtype, destination, range.size(), trial_->variations[input], {0, range.size()}, destination);
}

void Workspace::replay_last_call(size_t input, Range range, void* destination) const {
  const TensorSlot& slot = inputs_[input];
  vary(slot.spec.dtype, at(slot.source), slot.spec.elements(),
       variation_for(slot, batch_, batch_.calls() - 1), range, destination);
}

bool Workspace::has_changed(size_t input) const {
  const TensorSlot& slot = inputs_[input];
  const bool slides = slot.source == TensorSlot::kSlides;
  if (slot.writable || (!slides && !batch_ran_)) return false;
  const int64_t element_size = size_of(slot.spec.dtype);
  const int64_t count = filled_elements(slot);
  alignas(64) std::array<std::byte, 8192> original;
  const int64_t piece = std::ssize(original) / element_size;
  for (int64_t begin = 0; begin < count; begin += piece) {
    const Range range{begin, std::min(count, begin + piece)};
    slides ? make_random(input, range, original.data())
           : replay_last_call(input, range, original.data());
    if (std::memcmp(original.data(), at(slot.offset + begin * element_size),
                    range.size() * element_size) != 0) {
      return true;
    }
  }
  return false;
}

std::optional<std::string> Workspace::find_broken_guard(const TensorSlot& slot,
                                                        int64_t size) const {
  const auto changed_bytes = [&](int64_t offset) -> int64_t {
    const std::byte* guard = at(offset);
    if (guard[0] == kGuard && std::memcmp(guard, guard + 1, kGuardBytes - 1) == 0) return 0;
    return kGuardBytes - std::count(guard, guard + kGuardBytes, kGuard);
  };
  if (const int64_t count = changed_bytes(slot.offset + size); count > 0) {
    return fmt::format("wrote past the end of {} ({} bytes changed)", slot.spec.name, count);
  }
  if (const int64_t count = changed_bytes(slot.offset - kGuardBytes); count > 0) {
    return fmt::format("wrote before the start of {} ({} bytes changed)", slot.spec.name, count);
  }
  return std::nullopt;
}

}  // namespace opgauge
