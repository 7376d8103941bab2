#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/chips.h"
#include "advise/costs.h"
#include "advise/kinds.h"
#include "profile/capture.h"

namespace opgauge {

/// The tasks of one device that ran the same code on the same shapes.
struct Group {
  TextId name;  ///< What their time is added up under.
  TextId type;
  uint32_t signature;
  Kind kind;
  size_t workload;
  Total total;
};

/// An operator on one set of shapes. On a GPU, one call of it may launch several kernels.
struct Workload {
  TextId name;
  uint32_t signature;
  Kind kind;
  Cost cost;
  int64_t calls = 0;
  Nanos time = 0;
  bool is_suspect = false;

  double tflops = kUnknown;
  double bandwidth_gbs = kUnknown;
  double roofline_share = kUnknown;
  bool is_bound_by_memory = true;
  std::string roof;  ///< What the share is of, in words.
};

struct Groups {
  /// Tasks marked in `is_suspect` give their workload no rate.
  Groups(const DevicePart& device, const std::vector<bool>& is_suspect);

  std::vector<Group> all;
  std::vector<Workload> workloads;
  std::vector<uint32_t> of_task;
};

/// Gives each workload its share of the chip's peaks, or else of the best rate that another one of
/// a like size reaches.
void place_on_roofline(std::vector<Workload>& workloads, const Profile& profile,
                       const std::optional<Peaks>& peaks);

}  // namespace opgauge
