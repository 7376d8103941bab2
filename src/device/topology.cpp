#include "device/topology.h"

#include <fmt/core.h>
#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>

#include "base/affinity.h"
#include "base/text.h"
#include "device/host_limits.h"

namespace opgauge {
namespace {

std::string model_name(hwloc_topology_t machine) {
  hwloc_obj_t package = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0);
  if (package == nullptr) package = hwloc_get_root_obj(machine);
  if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel")) {
    return std::string(trim(model));
  }
  // Arm's kernel gives codes, not a name.
  const char* maker = hwloc_obj_get_info_by_name(package, "CPUImplementer");
  const char* part = hwloc_obj_get_info_by_name(package, "CPUPart");
  if (maker == nullptr || part == nullptr) return "unknown CPU";
  return fmt::format("Arm implementer {} part {}", maker, part);
}

int64_t last_level_cache(hwloc_topology_t machine) {
  for (const hwloc_obj_type_t level : {HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}) {
    int64_t total = 0;
    for (hwloc_obj_t cache = hwloc_get_obj_by_type(machine, level, 0); cache != nullptr;
         cache = cache->next_cousin) {
      total += static_cast<int64_t>(cache->attr->cache.size);
    }
    if (total > 0) return total;
  }
  return 0;
}

}  // namespace

int Topology::default_threads() const {
  return std::clamp(static_cast<int>(cpu_quota().value_or(cores)), 1, cores);
}

std::vector<int> Topology::cpus_for(int threads) const {
  return {cpus.begin(), cpus.begin() + std::min<int64_t>(threads, std::ssize(cpus))};
}

Topology read_topology() {
  // The scheduler has put this process on an idle CPU, so starting there avoids a busy one.
  const int current = sched_getcpu();
  const std::vector<int> allowed = allowed_cpus();
  Topology topology{
      .model = "unknown CPU", .cores = static_cast<int>(allowed.size()), .cpus = allowed};

  hwloc_topology_t machine = nullptr;
  if (hwloc_topology_init(&machine) != 0) return topology;
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(
      machine, hwloc_topology_destroy);
  if (hwloc_topology_load(machine) != 0) return topology;

  const auto package_of = [&](int cpu) {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(machine, cpu);
    return unit == nullptr ? nullptr
                           : hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_PACKAGE, unit);
  };
  std::map<hwloc_obj_t, int> cpus_seen_on_core;
  std::map<int, std::tuple<int, int, bool, bool, int>> rank;
  for (const int cpu : allowed) {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(machine, cpu);
    if (unit == nullptr) return topology;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_CORE, unit);
    const int sibling = cpus_seen_on_core[core != nullptr ? core : unit]++;
    const int speed_class = hwloc_cpukinds_get_by_cpuset(machine, unit->cpuset, 0);
    rank[cpu] = {sibling, -speed_class, package_of(cpu) != package_of(current), cpu < current, cpu};
  }
  std::ranges::sort(topology.cpus, {}, [&](int cpu) { return rank[cpu]; });
  topology.cores = static_cast<int>(cpus_seen_on_core.size());
  topology.model = model_name(machine);
  topology.last_level_cache_bytes = last_level_cache(machine);
  return topology;
}

}  // namespace opgauge
