#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tensor/variation.h"
#include "worker/protocol.h"

// What each call of a batch sees, so that no two see the same values. All of it follows from the
// batch's seed, from which the coordinator learns what the last call saw.

namespace opgauge {

/// Before each tensor, and after it and its room.
inline constexpr int64_t kGuardBytes = 4096;

/// Batches start anywhere in a page, so that no one alignment of the tensors decides a result.
inline constexpr int64_t kStartRange = 4096;

/// The room that a sliding input needs after its end for a batch of that many calls. Before each,
/// it moves forward by once or twice its alignment.
constexpr int64_t room_to_slide(int64_t calls, int64_t alignment) {
  return kStartRange + calls * 2 * alignment;
}

/// Where each input lies in each call, call by call.
std::vector<int64_t> input_offsets(std::span<const TensorSlot> inputs, const Batch& batch);

/// How an input that does not slide is made from its source for one call.
Variation variation_for(const TensorSlot& input, const Batch& batch, int64_t call);

/// A hash of a few dozen places in that memory, quick enough that a running thread cannot hide.
uint64_t glance_at(std::span<const std::byte> memory);
uint64_t glance_at(std::span<const TensorSlot> outputs, const std::byte* memory);

}  // namespace opgauge
