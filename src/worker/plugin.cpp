#include "worker/plugin.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "device/gpu/gpu_device.h"

namespace opgauge {
namespace {

using Outcome = Reply::Outcome;

std::vector<opgauge_setting> as_c_settings(const Settings& settings) {
  std::vector<opgauge_setting> list;
  for (const auto& [name, value] : settings) list.push_back({name.c_str(), value.c_str()});
  return list;
}

std::vector<DLTensor> as_c_tensors(const std::vector<TensorSlot>& slots, std::byte* memory,
                                   DLDevice place) {
  std::vector<DLTensor> tensors;
  tensors.reserve(slots.size());
  for (const TensorSlot& slot : slots) {
    tensors.push_back({
        .data = memory + slot.offset,
        .device = place,
        .ndim = static_cast<int>(slot.spec.shape.size()),
        .dtype = info(slot.spec.dtype).dlpack,
        .shape = const_cast<int64_t*>(slot.spec.shape.data()),
        .strides = const_cast<int64_t*>(slot.spec.strides.data()),
        .byte_offset = 0,
    });
  }
  return tensors;
}

/// The sources of rewritten inputs come last, and no kernel needs them.
std::span<std::byte> seen_by_kernels(const Prepare& problem, std::span<std::byte> memory) {
  for (const TensorSlot& input : problem.inputs) {
    if (input.source == TensorSlot::kSlides) continue;
    memory = memory.first(std::min(std::ssize(memory), input.source));
  }
  return memory;
}

std::string text_in(const std::array<char, OPGAUGE_TEXT_SIZE>& buffer) {
  return {buffer.data(), strnlen(buffer.data(), buffer.size() - 1)};
}

Outcome outcome_of(int status) {
  if (status == OPGAUGE_OK) return Outcome::kOk;
  if (std::abs(status) == -OPGAUGE_BUSY) return Outcome::kBusy;
  return status == OPGAUGE_UNSUPPORTED ? Outcome::kUnsupported : Outcome::kFailed;
}

}  // namespace

void PluginGuest::load() {
  void* library = dlopen(library_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Refusal(Outcome::kFailed, std::string("cannot load ") + dlerror());
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
  };
  find(plugin_.run, "opgauge_run");
  find(plugin_.prepare, "opgauge_prepare");
  find(plugin_.release, "opgauge_release");
  find(plugin_.describe, "opgauge_describe");
  plugin_.is_for_gpu = dlsym(library, "opgauge_runs_on_gpu") != nullptr;
  if (plugin_.run == nullptr) {
    throw Refusal(
        Outcome::kFailed,
        "does not define opgauge_run; include <opgauge/plugin.h>, which gives it C linkage");
  }
}

Reply PluginGuest::describe() {
  Text text{};
  const int status = plugin_.describe != nullptr ? plugin_.describe(text.data()) : OPGAUGE_OK;
  return {outcome_of(status), text_in(text)};
}

std::unique_ptr<Device> PluginGuest::make_device(const Prepare& problem) {
  if (plugin_.is_for_gpu == (problem.device == "cpu")) {
    throw Refusal(Outcome::kUnsupported,
                  plugin_.is_for_gpu
                      ? "runs only with --device cuda or hip"
                      : "runs only with --device cpu, unless it defines OPGAUGE_GPU");
  }
  if (!plugin_.is_for_gpu) return std::make_unique<CpuDevice>(problem.timer);
  return std::make_unique<gpu::GpuDevice>(
      problem.device,
      gpu::GpuDevice::Options{problem.timer, problem.pin_memory, problem.meters_memory});
}

Reply PluginGuest::prepare(const Prepare& problem, std::span<std::byte> memory, Device& device) {
  memory_ = device.mirror(seen_by_kernels(problem, memory));
  inputs_ = as_c_tensors(problem.inputs, memory_, device.place());
  outputs_ = as_c_tensors(problem.outputs, memory_, device.place());
  attributes_ = as_c_settings(problem.attributes);
  parameters_ = as_c_settings(problem.parameters);
  message_ = memo_ = {};
  problem.memo.copy(memo_.data(), memo_.size() - 1);
  call_ = {
      .size = sizeof call_,
      .op = problem.op.c_str(),
      .inputs = inputs_.data(),
      .outputs = outputs_.data(),
      .input_count = static_cast<int32_t>(inputs_.size()),
      .output_count = static_cast<int32_t>(outputs_.size()),
      .threads = problem.threads,
      .stream = device.stream(),
      .attributes = attributes_.data(),
      .parameters = parameters_.data(),
      .attribute_count = static_cast<int32_t>(attributes_.size()),
      .parameter_count = static_cast<int32_t>(parameters_.size()),
      .state = nullptr,
      .message = message_.data(),
      .memo = memo_.data(),
  };
  const int status = plugin_.prepare != nullptr ? plugin_.prepare(&call_) : OPGAUGE_OK;
  if (status != OPGAUGE_OK) refuse(status, "opgauge_prepare");
  prepared_ = true;
  return {.message = text_in(message_), .memo = text_in(memo_), .can_restart = plugin_.is_for_gpu};
}

void PluginGuest::release() {
  if (std::exchange(prepared_, false) && plugin_.release != nullptr) plugin_.release(&call_);
}

void PluginGuest::begin_batch(const Batch& /*batch*/, std::span<const int64_t> offsets) {
  offsets_ = offsets;
  message_[0] = '\0';
}

void PluginGuest::call(int64_t first, int64_t count) {
  const int64_t* offset = offsets_.data() + first * std::ssize(inputs_);
  for (; count > 0; --count) {
    for (DLTensor& input : inputs_) input.data = memory_ + *offset++;
    if (const int status = plugin_.run(&call_); status != OPGAUGE_OK) refuse(status, "opgauge_run");
  }
}

void PluginGuest::refuse(int status, std::string_view function) const {
  const std::string message = text_in(message_);
  if (status != OPGAUGE_UNSUPPORTED) {
    const bool says_busy = lowercase(message).find("busy") != std::string::npos;
    throw Refusal(
        says_busy ? Outcome::kBusy : outcome_of(status),
        fmt::format("{} returned {}{}{}", function, status, message.empty() ? "" : ": ", message));
  }
  throw Refusal(
      Outcome::kUnsupported,
      message.empty() ? fmt::format("{} returned OPGAUGE_UNSUPPORTED", function) : message);
}

}  // namespace opgauge
