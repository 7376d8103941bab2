#include "worker/host.h"

#include <algorithm>

#include "device/own_process.h"
#include "worker/feed.h"

namespace opgauge {
namespace {

/// Each tensor with its guards, and as much of its room as the batch slides through.
std::vector<Range> touched_by(const Prepare& problem, const Batch& batch) {
  std::vector<Range> parts;
  const auto add = [&](const TensorSlot& slot, int64_t room) {
    parts.push_back(
        {slot.offset - kGuardBytes, slot.offset + slot.spec.bytes() + room + kGuardBytes});
  };
  for (const TensorSlot& input : problem.inputs) {
    const bool slides = input.source == TensorSlot::kSlides;
    add(input, slides ? room_to_slide(batch.calls(), input.alignment) : 0);
  }
  for (const TensorSlot& output : problem.outputs) add(output, 0);
  return parts;
}

}  // namespace

Reply Host::prepare() {
  Reply reply = guest_.prepare(problem_, memory_, device_);
  device_.synchronize();
  return reply;
}

Reply Host::run(const Batch& batch) {
  const Seconds begun = device_.now();
  offsets_ = input_offsets(problem_.inputs, batch);
  guest_.begin_batch(batch, offsets_);
  if (batch.sustained && !rewrites()) {
    guest_.call(0, batch.calls());
    device_.synchronize();
    return {.wall = device_.now() - begun};
  }
  touched_ = touched_by(problem_, batch);
  for (const Range part : touched_) device_.upload(part);
  time_calls(batch, {0, batch.warmup_calls}, false);
  const int64_t faults = page_faults();
  Reply reply{.elapsed = time_calls(batch, {batch.warmup_calls, batch.calls()}, batch.cold)};
  for (const Range part : touched_) device_.download(part);
  reply.glance = glance();
  reply.page_faults = page_faults() - faults;
  if (guest_.collect()) reply.glance = glance();
  last_glance_ = reply.glance;
  reply.wall = device_.now() - begun;
  return reply;
}

Reply Host::linger() {
  device_.wait(Seconds(0.1));
  for (const Range part : touched_) device_.download(part);
  guest_.collect();
  return {glance() == last_glance_ ? Reply::Outcome::kOk : Reply::Outcome::kWrong};
}

Seconds Host::time_calls(const Batch& batch, Range calls, bool cold) {
  // What must happen between calls stays outside the timer if they are timed one by one.
  const bool one_by_one = cold || rewrites() || problem_.sync_each_call || batch.withholds;
  const int64_t step = one_by_one ? 1 : std::min(calls.size(), device_.longest_queue());
  Seconds elapsed{0};
  for (int64_t call = calls.begin; call < calls.end; call += step) {
    const int64_t count = std::min(step, calls.end - call);
    if (rewrites()) rewrite_inputs(batch, call);
    if (cold) evict_tensors(call);
    if (batch.withholds && call == batch.calls() - 1) withhold_inputs(call);
    device_.start_timer();
    guest_.call(call, count);
    elapsed += device_.stop_timer();
  }
  return elapsed;
}

void Host::rewrite_inputs(const Batch& batch, int64_t call) {
  for (const TensorSlot& input : problem_.inputs) {
    // An input that never changes is written once a batch.
    if (call > 0 && !input.rolls && !input.scales && !input.writable) continue;
    const int64_t count = input.spec.elements();
    vary(input.spec.dtype, &memory_[input.source], count, variation_for(input, batch, call),
         {0, count}, &memory_[input.offset]);
    device_.upload({input.offset, input.offset + input.spec.bytes()});
  }
  guest_.inputs_rewritten();
}

bool Host::rewrites() const {
  return !problem_.inputs.empty() && problem_.inputs[0].source != TensorSlot::kSlides;
}

Range Host::place_of(size_t input, int64_t call) const {
  const int64_t offset = offsets_[call * problem_.inputs.size() + input];
  return {offset, offset + problem_.inputs[input].spec.bytes()};
}

void Host::withhold_inputs(int64_t call) {
  std::vector<Range> places;
  for (size_t i = 0; i < problem_.inputs.size(); ++i) {
    if (!problem_.inputs[i].writable) places.push_back(place_of(i, call));
  }
  device_.withhold(places);
}

void Host::evict_tensors(int64_t call) {
  for (size_t i = 0; i < problem_.inputs.size(); ++i) {
    const Range place = place_of(i, call);
    device_.evict(memory_.subspan(place.begin, place.size()));
  }
  for (const TensorSlot& slot : problem_.outputs) {
    device_.evict(memory_.subspan(slot.offset, slot.spec.bytes()));
  }
}

uint64_t Host::glance() const { return glance_at(problem_.outputs, memory_.data()); }

}  // namespace opgauge
