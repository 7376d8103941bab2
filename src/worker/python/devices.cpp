#include "worker/python/devices.h"

#include <utility>

namespace opgauge::python {

void InterpreterDevice::wait(Seconds duration) {
  void* state = PyEval_SaveThread();
  CpuDevice::wait(duration);
  PyEval_RestoreThread(state);
}

void TorchDevice::find_driver() {
  const Object name = guest_.invoke("driver_name", "()");
  if (PyObject_IsTrue(name.get()) != 1) return;
  try {
    driver_ = std::make_unique<gpu::Driver>(PyUnicode_AsUTF8AndSize(name.get(), nullptr));
  } catch (const DeviceError&) {
    return;  // torch reaches it in some way of its own.
  }
  const auto address = [&](const char* method) {
    return PyLong_AsVoidPtr(guest_.invoke(method, "()").get());
  };
  driver_->activate();
  mirror_ = static_cast<std::byte*>(address("mirror_address"));
  stopwatch_.emplace(*driver_, address("stream_address"), timer_);
}

void TorchDevice::withhold(std::span<const Range> parts) {
  if (stopwatch_) stopwatch_->withhold(mirror_, parts);
}

void TorchDevice::evict(std::span<const std::byte> /*memory*/) {
  if (stopwatch_) stopwatch_->flush_first();
  must_flush_ = true;
}

void TorchDevice::start_timer() {
  if (stopwatch_) return stopwatch_->start();
  guest_.invoke("start_timer", "(i)", std::exchange(must_flush_, false) ? 1 : 0);
  InterpreterDevice::start_timer();
}

Seconds TorchDevice::stop_timer() {
  if (stopwatch_) return stopwatch_->stop();
  guest_.invoke("stop_timer", "()");
  const Seconds on_host = InterpreterDevice::stop_timer();
  const Seconds by_events(PyFloat_AsDouble(guest_.invoke("read_events", "()").get()));
  return timer_ == Timer::kEvents ? by_events : on_host;
}

int64_t TorchDevice::longest_queue() const {
  return stopwatch_ ? gpu::Stopwatch::kLongestQueue : InterpreterDevice::longest_queue();
}

}  // namespace opgauge::python
