#include "base/affinity.h"

#include <sched.h>

#include <array>

#include "base/error.h"

namespace opgauge {
namespace {

/// Room for the 8192 CPUs that Linux can be built for.
using CpuMask = std::array<cpu_set_t, 8>;

}  // namespace

std::vector<int> allowed_cpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) throw_errno("cannot list the CPUs");
  const auto count = static_cast<size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  std::vector<int> cpus;
  for (int cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void confine_thread(const std::vector<int>& cpus, int thread_id) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(thread_id, sizeof mask, mask.data());
}

}  // namespace opgauge
