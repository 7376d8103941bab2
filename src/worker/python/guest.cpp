#include "worker/python/guest.h"

#include <malloc.h>

#include <utility>

namespace opgauge::python {
namespace {

/// The CPU, with Python's other threads let run during a wait.
class InterpreterDevice : public CpuDevice {
 public:
  using CpuDevice::CpuDevice;

  void wait(Seconds duration) override {
    void* state = PyEval_SaveThread();
    CpuDevice::wait(duration);
    PyEval_RestoreThread(state);
  }
};

/// An accelerator, by way of torch.
class TorchDevice : public InterpreterDevice {
 public:
  TorchDevice(const PythonGuest& guest, Timer timer)
      : InterpreterDevice(timer), guest_(guest), timer_(timer) {}

  void evict(std::span<const std::byte> /*memory*/) override { must_flush_ = true; }
  void synchronize() override { guest_.invoke("synchronize", "()"); }

  void start_timer() override {
    guest_.invoke("start_timer", "(i)", std::exchange(must_flush_, false) ? 1 : 0);
    InterpreterDevice::start_timer();
  }

  Seconds stop_timer() override {
    guest_.invoke("stop_timer", "()");
    const Seconds on_host = InterpreterDevice::stop_timer();
    const Seconds by_events(PyFloat_AsDouble(guest_.invoke("read_events", "()").get()));
    return timer_ == Timer::kEvents ? by_events : on_host;
  }

 private:
  const PythonGuest& guest_;
  Timer timer_;
  bool must_flush_ = false;
};

/// While this is on, malloc hands out memory with every bit set, as the outputs have.
void poison_new_memory(bool on) { mallopt(M_PERTURB, on ? 0x100 : 0); }

}  // namespace

Reply PythonGuest::answer(const Query& query) {
  return reply_in(invoke("answer", "(s)", query.json.c_str()));
}

std::unique_ptr<Device> PythonGuest::make_device(Timer timer) {
  on_accelerator_ = PyObject_IsTrue(invoke("is_on_accelerator", "()").get()) == 1;
  if (on_accelerator_) return std::make_unique<TorchDevice>(*this, timer);
  return std::make_unique<InterpreterDevice>(timer);
}

Reply PythonGuest::prepare(const Prepare& problem, std::span<std::byte> memory,
                           Device& /*device*/) {
  const Object view = checked(PyMemoryView_FromMemory(reinterpret_cast<char*>(memory.data()),
                                                      std::ssize(memory), kWritable));
  return reply_in(invoke("prepare", "(sO)", encode(problem).c_str(), view.get()));
}

void PythonGuest::begin_batch(const Batch& batch, std::span<const int64_t> offsets) {
  result_.reset();
  staged_.reset();
  poison_new_memory(false);
  static const int64_t none = 0;  // A view needs an address, even of nothing.
  const int64_t* start = offsets.empty() ? &none : offsets.data();
  const Object view =
      checked(PyMemoryView_FromMemory(reinterpret_cast<char*>(const_cast<int64_t*>(start)),
                                      static_cast<ssize_t>(offsets.size_bytes()), kReadOnly));
  calls_ = batch.calls();
  staged_ = invoke("stage", "(Oi)", view.get(), static_cast<int>(calls_));
  poison_new_memory(batch.for_checking);
}

void PythonGuest::inputs_rewritten() {
  if (on_accelerator_) invoke("upload_inputs", "()");
}

void PythonGuest::call(int64_t first, int64_t count) {
  PyObject* function = PyList_GetItem(staged_.get(), 0);
  PyObject* keywords = PyList_GetItem(staged_.get(), 1);
  for (int64_t call = first; call < first + count; ++call) {
    // Each result but the last goes before the next call, which so finds its memory at hand.
    Object result =
        checked(PyObject_Call(function, PyList_GetItem(staged_.get(), 2 + call), keywords));
    if (call == calls_ - 1) result_ = std::move(result);
  }
}

bool PythonGuest::collect() {
  return result_ && PyObject_IsTrue(invoke("collect", "(O)", result_.get()).get()) == 1;
}

void PythonGuest::inspect(Reply& reply) {
  const Reply own = reply_in(invoke("inspect", "(L)", static_cast<long long>(reply.memory_bytes)));
  reply.files.insert(reply.files.end(), own.files.begin(), own.files.end());
  reply.memory_bytes = own.memory_bytes;
  reply.message = own.message;
}

Object PythonGuest::checked(PyObject* result) const {
  if (result != nullptr) return Object(result);
  PyObject* type = nullptr;
  PyObject* error = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(error, traceback);
  const Object explanation(PyObject_CallMethod(guest_, "explain", "(O)", error));
  for (PyObject* owned : {type, error, traceback}) Py_DecRef(owned);
  if (!explanation) throw Refusal(Reply::Outcome::kFailed, "raised an error that cannot be shown");
  const Reply reply = reply_in(explanation);
  throw Refusal(reply.outcome, reply.message);
}

Reply PythonGuest::reply_in(const Object& json) {
  const char* text = PyUnicode_AsUTF8AndSize(json.get(), nullptr);
  return decode_reply(text != nullptr ? text : "");
}

}  // namespace opgauge::python
