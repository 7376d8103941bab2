#pragma once

#include "profile/ascend/device.h"

// Each reads what lower levels wrote and writes members of its own, so one level's calculators can
// run side by side. plan.cpp says which run when.

namespace opgauge::ascend {

// task_logs.cpp
void narrow_to_iteration(Device& device, Caveats& caveats);
void pair_stars_log(Device& device, Caveats& caveats);
void pair_subtasks(Device& device, Caveats& caveats);
void pair_hwts_log(Device& device, Caveats& caveats);
void pair_hwts_vector_log(Device& device, Caveats& caveats);

// scheduler.cpp
void pair_cpu_tasks(Device& device, Caveats& caveats);
void follow_schedule(Device& device, Caveats& caveats);
void follow_copies(Device& device, Caveats& caveats);
void read_block_counts(Device& device, Caveats& caveats);
std::vector<DeviceTask> control_tasks(const Device& device);

// counters.cpp
void read_cube_counters(Device& device, Caveats& caveats);
void read_vector_counters(Device& device, Caveats& caveats);
void read_tagged_counters(Device& device, Caveats& caveats);
void read_stars_counters(Device& device, Caveats& caveats);

// caches.cpp, biu.cpp
void rate_l2(Device& device, Caveats& caveats);
void rate_tlb(Device& device, Caveats& caveats);
void read_biu(Device& device, Caveats& caveats);

/// The cycles between two samples of the bus interface units.
double biu_period(const Folder& folder);

// join.cpp, summary.cpp
void join_tasks(Device& device, Caveats& caveats);
void list_operators(Device& device, Caveats& caveats);
void count_operators(Device& device, Caveats& caveats);

// collectives.cpp, kfc.cpp
void gather_collectives(Device& device, Caveats& caveats);
void gather_kfc(Device& device, Caveats& caveats);

/// Names each after its group and its place in it, and gives its transfers their bandwidths.
void finish_collective(Collective& collective, int64_t index, uint32_t run);

// memory.cpp
void follow_memory(Host& host, Caveats& caveats);

}  // namespace opgauge::ascend
