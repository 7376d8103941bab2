#pragma once

#include <optional>
#include <vector>

#include "profile/ascend/folder.h"
#include "profile/ascend/task_key.h"

// What the task scheduler writes to `ts_track.data`.

namespace opgauge::ascend {

struct TaskState {
  Moment time;
  TaskKey key;
  uint16_t type;
  uint16_t state;
};

struct BlockCount {
  Moment time;
  TaskKey key;
  uint32_t packed;
};

/// A run of a model, or a step, whose model is `kNoId`.
struct Iteration {
  uint32_t model;
  uint64_t number;
  Moment start;
  Moment end;
  std::optional<Moment> forward_start;
  std::optional<Moment> backward_end;
};

struct Track {
  std::vector<Iteration> iterations;  ///< In the order in which they ended.
  std::vector<TaskState> copy_states;
  std::vector<TaskState> task_states;
  std::vector<TaskState> schedule;  ///< Chip 0 has it in place of a task log.
  std::vector<Flip> flips;
  std::vector<BlockCount> block_counts;
};

inline constexpr Layout kTaggedRecords{.size = 256, .varies = true};

Track read_track(const Folder& folder, bool has_wide_streams, Caveats& caveats);

}  // namespace opgauge::ascend
