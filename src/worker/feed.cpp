#include "worker/feed.h"

#include <algorithm>
#include <cstring>

#include "base/random.h"

namespace opgauge {

std::vector<int64_t> input_offsets(std::span<const TensorSlot> inputs, const Batch& batch) {
  Random random(batch.slide_seed);
  std::vector<int64_t> moved;
  moved.reserve(inputs.size());
  for (const TensorSlot& input : inputs) {
    moved.push_back(random.below(kStartRange / input.alignment) * input.alignment);
  }
  std::vector<int64_t> offsets;
  offsets.reserve(inputs.size() * batch.calls());
  for (int64_t call = 0; call < batch.calls(); ++call) {
    const uint64_t bits = random.next();
    for (size_t i = 0; i < inputs.size(); ++i) {
      moved[i] += inputs[i].alignment << ((bits >> (i % 64)) & 1);
      offsets.push_back(inputs[i].offset +
                        (inputs[i].source == TensorSlot::kSlides ? moved[i] : 0));
    }
  }
  return offsets;
}

Variation variation_for(const TensorSlot& input, const Batch& batch, int64_t call) {
  if (batch.for_checking) return {};
  Random random(Random(batch.slide_seed + input.offset).next() + call);
  // Only smaller values, so that whatever lies between 0 and 1 stays there.
  return {.factor = input.scales ? static_cast<float>(1 - random.fraction() / 4) : 1,
          .roll = input.rolls ? random.below(input.spec.elements()) : 0};
}

uint64_t glance_at(std::span<const std::byte> memory) {
  constexpr size_t kPlaces = 32;
  const size_t width = std::min(memory.size(), sizeof(uint64_t));
  uint64_t hash = 0;
  // From the end, which a thread writes last.
  for (size_t place = kPlaces; width > 0 && place-- > 0;) {
    uint64_t word = 0;
    std::memcpy(&word, &memory[(memory.size() - width) * place / (kPlaces - 1)], width);
    hash = Random(hash ^ word).next();
  }
  return hash;
}

uint64_t glance_at(std::span<const TensorSlot> outputs, const std::byte* memory) {
  uint64_t hash = 0;
  for (const TensorSlot& slot : outputs) {
    hash = 3 * hash + glance_at({memory + slot.offset, static_cast<size_t>(slot.spec.bytes())});
  }
  return hash;
}

}  // namespace opgauge
