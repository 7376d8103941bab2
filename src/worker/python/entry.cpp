// What python/opgauge/worker/native.py calls.

#include "tensor/random_fill.h"
#include "worker/feed.h"
#include "worker/python/guest.h"
#include "worker/serve.h"

extern "C" {

OPGAUGE_EXPORT void opgauge_serve(PyObject* guest, const int* cpus, int cpu_count) {
  opgauge::python::PythonGuest hosted(guest);
  opgauge::serve(hosted, {cpus, cpus + cpu_count});
}

OPGAUGE_EXPORT uint64_t opgauge_glance(const std::byte* memory, size_t size) {
  return opgauge::glance_at({memory, size});
}

OPGAUGE_EXPORT void opgauge_fill(const char* dtype, void* data, int64_t count, uint64_t seed,
                                 double low, double high) {
  opgauge::fill_random(opgauge::parse_dtype(dtype), seed, {0, count}, data, {{low, high}});
}

OPGAUGE_EXPORT void opgauge_vary(const char* dtype, void* data, int64_t count, float factor,
                                 int signs) {
  opgauge::vary(opgauge::parse_dtype(dtype), data, count,
                {factor, static_cast<opgauge::Signs>(signs)}, {0, count}, data);
}
}
