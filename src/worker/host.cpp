#include "worker/host.h"

#include "device/own_process.h"
#include "worker/feed.h"

namespace opgauge {

Reply Host::prepare() {
  Reply reply = guest_.prepare(problem_, memory_, device_);
  device_.synchronize();
  return reply;
}

Reply Host::run(const Batch& batch) {
  const Seconds begun = device_.now();
  offsets_ = input_offsets(problem_.inputs, batch);
  guest_.begin_batch(batch, offsets_);
  time_calls(batch, {0, batch.warmup_calls}, false);
  const int64_t faults = page_faults();
  Reply reply{.elapsed = time_calls(batch, {batch.warmup_calls, batch.calls()}, batch.cold)};
  reply.glance = glance();
  reply.page_faults = page_faults() - faults;
  if (guest_.collect()) reply.glance = glance();
  last_glance_ = reply.glance;
  reply.wall = device_.now() - begun;
  return reply;
}

Reply Host::linger() {
  device_.wait(Seconds(0.1));
  guest_.collect();
  return {glance() == last_glance_ ? Reply::Outcome::kOk : Reply::Outcome::kWrong};
}

Seconds Host::time_calls(const Batch& batch, Range calls, bool cold) {
  const bool rewrites =
      !problem_.inputs.empty() && problem_.inputs[0].source != TensorSlot::kSlides;
  // What must happen between calls stays outside the timer if they are timed one by one.
  const int64_t step = cold || rewrites || problem_.sync_each_call ? 1 : calls.size();
  Seconds elapsed{0};
  for (int64_t call = calls.begin; call < calls.end; call += step) {
    if (rewrites) rewrite_inputs(batch, call);
    if (cold) evict_tensors(call);
    device_.start_timer();
    guest_.call(call, step);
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
  }
  guest_.inputs_rewritten();
}

void Host::evict_tensors(int64_t call) {
  const size_t count = problem_.inputs.size();
  for (size_t i = 0; i < count; ++i) {
    device_.evict(memory_.subspan(offsets_[call * count + i], problem_.inputs[i].spec.bytes()));
  }
  for (const TensorSlot& slot : problem_.outputs) {
    device_.evict(memory_.subspan(slot.offset, slot.spec.bytes()));
  }
}

uint64_t Host::glance() const { return glance_at(problem_.outputs, memory_.data()); }

}  // namespace opgauge
