#pragma once

#include "worker/guest.h"
#include "worker/python/api.h"

namespace opgauge::python {

/// A guest written in Python; python/opgauge/worker/guest.py is the other side. The clock and the
/// timed loop stay here, where Python code cannot replace them.
class PythonGuest : public Guest {
 public:
  explicit PythonGuest(PyObject* guest) : guest_(guest) {}

  void load() override { invoke("load", "()"); }
  Reply describe() override { return reply_in(invoke("describe", "()")); }
  Reply answer(const Query& query) override;
  std::unique_ptr<Device> make_device(const Prepare& problem) override;
  Reply prepare(const Prepare& problem, std::span<std::byte> memory, Device& device) override;
  void begin_batch(const Batch& batch, std::span<const int64_t> offsets) override;
  void inputs_rewritten() override;
  void call(int64_t first, int64_t count) override;
  bool collect() override;
  void inspect(Reply& reply) override;

  /// Calls a method of the Python side. `format` is Py_BuildValue's.
  template <typename... Arguments>
  Object invoke(const char* method, const char* format, Arguments... arguments) const {
    return checked(PyObject_CallMethod(guest_, method, format, arguments...));
  }

 private:
  /// Turns Python's exception into a Refusal.
  Object checked(PyObject* result) const;
  static Reply reply_in(const Object& json);

  PyObject* guest_;
  bool on_accelerator_ = false;
  Object staged_;  ///< A list: the function, its keywords, and then each call's arguments.
  int64_t calls_ = 0;
  Object result_;
};

}  // namespace opgauge::python
