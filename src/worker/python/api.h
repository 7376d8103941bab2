#pragma once

#include <sys/types.h>

#include <memory>

// The few functions of Python's stable ABI that the host needs. They are found in whichever
// interpreter loads it, so one build serves every version, and needs none of their headers.

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct PyObject;

void Py_DecRef(PyObject* object);
PyObject* PyObject_Call(PyObject* callable, PyObject* arguments, PyObject* keywords);
PyObject* PyObject_CallMethod(PyObject* object, const char* name, const char* format, ...);
int PyObject_IsTrue(PyObject* object);
PyObject* PyList_GetItem(PyObject* list, ssize_t index);
PyObject* PyMemoryView_FromMemory(char* memory, ssize_t size, int flags);
void* PyLong_AsVoidPtr(PyObject* number);
double PyFloat_AsDouble(PyObject* number);
const char* PyUnicode_AsUTF8AndSize(PyObject* text, ssize_t* size);
void PyErr_Fetch(PyObject** type, PyObject** value, PyObject** traceback);
void PyErr_NormalizeException(PyObject** type, PyObject** value, PyObject** traceback);
int PyException_SetTraceback(PyObject* exception, PyObject* traceback);
void PyOS_BeforeFork();
void PyOS_AfterFork_Parent();
void PyOS_AfterFork_Child();
void* PyEval_SaveThread();
void PyEval_RestoreThread(void* state);
}
// NOLINTEND(readability-identifier-naming)

namespace opgauge::python {

inline constexpr int kReadOnly = 0x100;
inline constexpr int kWritable = 0x200;

struct Release {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};

/// Owns one reference.
using Object = std::unique_ptr<PyObject, Release>;

}  // namespace opgauge::python
