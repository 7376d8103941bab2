#include "worker/host.h"

#include <fmt/core.h>

#include "worker/slide.h"

namespace opgauge {
namespace {

std::vector<opgauge_setting> as_c_settings(const Settings& settings) {
  std::vector<opgauge_setting> list;
  for (const auto& [name, value] : settings) list.push_back({name.c_str(), value.c_str()});
  return list;
}

std::string text_in(const std::array<char, OPGAUGE_TEXT_SIZE>& buffer) {
  return {buffer.data(), strnlen(buffer.data(), buffer.size() - 1)};
}

Reply::Outcome outcome_of(int status) {
  if (status == OPGAUGE_OK) return Reply::Outcome::kOk;
  return status == OPGAUGE_UNSUPPORTED ? Reply::Outcome::kUnsupported : Reply::Outcome::kFailed;
}

/// The timed loop: nothing else may go in here. Stops at the first call that fails.
int call_repeatedly(decltype(&opgauge_run) run, const opgauge_call& call,
                    std::span<DLTensor> inputs, Slide& slide, int64_t count) {
  for (; count > 0; --count) {
    slide.next_call();
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i].data = static_cast<std::byte*>(inputs[i].data) + slide.step(i);
    }
    if (const int status = run(&call); status != OPGAUGE_OK) return status;
  }
  return OPGAUGE_OK;
}

}  // namespace

Host::Host(Device& device, Plugin plugin, std::span<std::byte> memory, Prepare problem)
    : device_(device),
      plugin_(plugin),
      memory_(memory),
      problem_(std::move(problem)),
      attributes_(as_c_settings(problem_.attributes)),
      parameters_(as_c_settings(problem_.parameters)) {
  for (TensorSlot& slot : problem_.inputs) inputs_.push_back(describe_tensor(slot));
  for (TensorSlot& slot : problem_.outputs) outputs_.push_back(describe_tensor(slot));
  problem_.memo.copy(memo_.data(), memo_.size() - 1);
  call_ = {
      .size = sizeof call_,
      .op = problem_.op.c_str(),
      .inputs = inputs_.data(),
      .outputs = outputs_.data(),
      .input_count = static_cast<int32_t>(inputs_.size()),
      .output_count = static_cast<int32_t>(outputs_.size()),
      .threads = problem_.threads,
      .stream = device_.stream(),
      .attributes = attributes_.data(),
      .parameters = parameters_.data(),
      .attribute_count = static_cast<int32_t>(attributes_.size()),
      .parameter_count = static_cast<int32_t>(parameters_.size()),
      .state = nullptr,
      .message = message_.data(),
      .memo = memo_.data(),
  };
}

Host::~Host() {
  if (prepared_ && plugin_.release != nullptr) plugin_.release(&call_);
}

Reply Host::prepare() {
  const int status = plugin_.prepare != nullptr ? plugin_.prepare(&call_) : OPGAUGE_OK;
  device_.synchronize();
  prepared_ = status == OPGAUGE_OK;
  Reply reply = reply_for(status, "opgauge_prepare");
  reply.memo = text_in(memo_);
  return reply;
}

Reply Host::run(const Batch& batch) {
  Slide slide(batch.slide_seed);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i].data = &memory_[problem_.inputs[i].offset + slide.start()];
  }
  int status = call_repeatedly(plugin_.run, call_, inputs_, slide, batch.warmup_calls);
  device_.synchronize();

  // Cold calls are timed one by one, so that the evictions stay outside.
  const int64_t calls_per_timing = batch.cold ? 1 : batch.timed_calls;
  Seconds elapsed{0};
  for (int64_t done = 0; done < batch.timed_calls && status == OPGAUGE_OK;
       done += calls_per_timing) {
    if (batch.cold) evict_tensors();
    device_.start_timer();
    status = call_repeatedly(plugin_.run, call_, inputs_, slide, calls_per_timing);
    elapsed += device_.stop_timer();
  }
  Reply reply = reply_for(status, "opgauge_run");
  reply.elapsed = elapsed;
  return reply;
}

DLTensor Host::describe_tensor(TensorSlot& slot) const {
  return {
      .data = &memory_[slot.offset],
      .device = {kDLCPU, 0},
      .ndim = static_cast<int>(slot.spec.shape.size()),
      .dtype = info(slot.spec.dtype).dlpack,
      .shape = slot.spec.shape.data(),
      .strides = slot.spec.strides.data(),
      .byte_offset = 0,
  };
}

void Host::evict_tensors() {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const auto size = static_cast<size_t>(problem_.inputs[i].spec.bytes() + Slide::kLongStep);
    device_.evict({static_cast<const std::byte*>(inputs_[i].data), size});
  }
  for (const TensorSlot& slot : problem_.outputs) {
    device_.evict(memory_.subspan(slot.offset, slot.spec.bytes()));
  }
}

Reply Host::reply_for(int status, std::string_view function) {
  Reply reply{.outcome = outcome_of(status), .message = text_in(message_)};
  message_[0] = '\0';
  if (reply.outcome == Reply::Outcome::kFailed) {
    reply.message = fmt::format("{} returned {}{}{}", function, status,
                                reply.message.empty() ? "" : ": ", reply.message);
  } else if (reply.outcome == Reply::Outcome::kUnsupported && reply.message.empty()) {
    reply.message = fmt::format("{} returned OPGAUGE_UNSUPPORTED", function);
  }
  return reply;
}

Reply describe(const Plugin& plugin) {
  std::array<char, OPGAUGE_TEXT_SIZE> text{};
  const int status = plugin.describe != nullptr ? plugin.describe(text.data()) : OPGAUGE_OK;
  return {.outcome = outcome_of(status), .message = text_in(text)};
}

}  // namespace opgauge
