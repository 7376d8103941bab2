#include "measure/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/arithmetic.h"
#include "tensor/random_fill.h"
#include "worker/slide.h"

namespace opgauge {
namespace {

constexpr int64_t kPage = 4096;
constexpr int64_t kGuardBytes = kPage;
constexpr int64_t kMostRoom = Slide::room_for(Workspace::kMostCallsPerBatch);

/// Near 1 in every floating-point type, so that adding a term to it shows. A NaN would hide that.
constexpr std::byte kGuard{0x3e};

int64_t slot_bytes(int64_t size) { return round_up(size, kPage) + 2 * kGuardBytes; }

}  // namespace

double Workspace::bytes_needed(const Signature& signature) {
  const auto margin = static_cast<double>(kMostRoom + 3 * kPage);
  return signature.bytes() +
         margin * static_cast<double>(signature.inputs.size() + signature.outputs.size());
}

Workspace::Workspace(Device& device, const Signature& signature) {
  int64_t size = 0;
  for (const TensorSpec& spec : signature.inputs) {
    inputs_.push_back({spec, size + kGuardBytes});
    size += slot_bytes(spec.bytes() + kMostRoom);
  }
  for (const TensorSpec& spec : signature.outputs) {
    outputs_.push_back({spec, size + kGuardBytes});
    size += slot_bytes(spec.bytes());
  }
  memory_ = device.allocate(size);
  restore();
}

void Workspace::refill(uint64_t seed, int64_t calls) {
  seed_ = seed;
  calls_ = calls;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const TensorSlot& input = inputs_[i];
    fill_random(input.spec.dtype, seed_ + i, {0, filled_elements(input)}, at(input.offset));
  }
}

void Workspace::poison_outputs() {
  for (const TensorSlot& slot : outputs_) std::fill_n(at(slot.offset), slot.spec.bytes(), kPoison);
}

std::vector<const void*> Workspace::inputs_of_last_call(const Batch& batch) const {
  Slide slide(batch.slide_seed);
  std::vector<const std::byte*> data;
  data.reserve(inputs_.size());
  for (const TensorSlot& input : inputs_) data.push_back(at(input.offset + slide.start()));
  for (int64_t call = 0; call < batch.calls(); ++call) {
    slide.next_call();
    for (size_t i = 0; i < data.size(); ++i) data[i] += slide.step(i);
  }
  return {data.begin(), data.end()};
}

const void* Workspace::output_data(size_t output) const { return at(outputs_[output].offset); }

std::optional<std::string> Workspace::find_stray_write() {
  std::optional<std::string> found;
  for (const TensorSlot& slot : outputs_) {
    if (!found) found = find_broken_guard(slot, slot.spec.bytes());
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!found) found = find_changed_input(i);
    if (!found) found = find_broken_guard(inputs_[i], inputs_[i].spec.bytes() + kMostRoom);
  }
  if (found) {
    restore();
    refill(seed_, calls_);
  }
  return found;
}

int64_t Workspace::filled_elements(const TensorSlot& input) const {
  return input.spec.elements() + Slide::room_for(calls_) / size_of(input.spec.dtype);
}

std::optional<std::string> Workspace::find_changed_input(size_t input) const {
  const TensorSlot& slot = inputs_[input];
  const int64_t element_size = size_of(slot.spec.dtype);
  const int64_t count = filled_elements(slot);
  alignas(64) std::array<std::byte, 8192> original;
  const int64_t piece = std::ssize(original) / element_size;
  for (int64_t begin = 0; begin < count; begin += piece) {
    const Range range{begin, std::min(count, begin + piece)};
    fill_random(slot.spec.dtype, seed_ + input, range, original.data());
    if (std::memcmp(original.data(), at(slot.offset + begin * element_size),
                    range.size() * element_size) != 0) {
      return fmt::format("changed its input {}", slot.spec.name);
    }
  }
  return std::nullopt;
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

void Workspace::restore() { std::ranges::fill(memory_->bytes(), kGuard); }

}  // namespace opgauge
