#include "worker/python/guest.h"

#include <malloc.h>

#include "worker/python/devices.h"

namespace opgauge::python {
namespace {

/// While this is on, malloc hands out memory with every bit set, as the outputs have.
void poison_new_memory(bool on) { mallopt(M_PERTURB, on ? 0x100 : 0); }

}  // namespace

Reply PythonGuest::answer(const Query& query) {
  return reply_in(invoke("answer", "(s)", query.json.c_str()));
}

std::unique_ptr<Device> PythonGuest::make_device(const Prepare& problem) {
  on_accelerator_ = PyObject_IsTrue(invoke("is_on_accelerator", "()").get()) == 1;
  if (on_accelerator_) return std::make_unique<TorchDevice>(*this, problem.timer);
  return std::make_unique<InterpreterDevice>(problem.timer);
}

Reply PythonGuest::prepare(const Prepare& problem, std::span<std::byte> memory, Device& device) {
  const Object view = checked(PyMemoryView_FromMemory(reinterpret_cast<char*>(memory.data()),
                                                      std::ssize(memory), kWritable));
  Reply reply = reply_in(invoke("prepare", "(sO)", encode(problem).c_str(), view.get()));
  if (on_accelerator_) dynamic_cast<TorchDevice&>(device).find_driver();
  return reply;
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

void PythonGuest::inputs_rewritten() { invoke("inputs_rewritten", "()"); }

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
