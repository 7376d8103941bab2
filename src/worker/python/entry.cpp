// What python/opgauge/worker/native.py calls.

#include <sys/wait.h>
#include <unistd.h>

#include "tensor/random_fill.h"
#include "worker/feed.h"
#include "worker/python/guest.h"
#include "worker/serve.h"

extern "C" {

/// Like fork, but the child leads its own group and is an orphan, which makes it the coordinator's.
/// The process in between shares our memory: copying torch's page tables twice would cost 30 ms.
OPGAUGE_EXPORT pid_t opgauge_fork_orphan() {
  PyOS_BeforeFork();
  volatile pid_t orphan = -1;
  // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): on Linux, a child of vfork may fork.
  const pid_t middle = vfork();
  if (middle == 0) {
    orphan = fork();
    if (orphan == 0) {
      PyOS_AfterFork_Child();
      return 0;
    }
    if (orphan > 0) setpgid(orphan, orphan);
    _exit(0);
  }
  // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions)
  if (middle > 0) waitpid(middle, nullptr, 0);
  PyOS_AfterFork_Parent();
  return orphan;
}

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
