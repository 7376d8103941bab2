#pragma once

#include <vector>

#include "base/random.h"
#include "measure/workspace.h"
#include "ops/problem.h"

namespace opgauge {

/// Judges what a batch left in the workspace. Each check throws a Fault with status `wrong`.
class Checker {
 public:
  static double bytes_needed(const Signature& signature);

  Checker(const Problem& problem, Workspace& workspace, uint64_t seed)
      : problem_(problem), workspace_(workspace), random_(seed) {}

  /// Computes the full reference for the last call of this batch on the current inputs.
  void compute_reference(const Batch& batch);

  /// Every element, against that reference. `skipped` names an output to leave out, if any.
  void check_in_full(std::string_view skipped);

  /// Stray writes, elements that are unwritten or not finite, and a few elements at random.
  void check_quickly(const Batch& batch, std::string_view skipped);

  /// Changed inputs and guard bytes alone.
  void check_stray_writes();

 private:
  const Problem& problem_;
  Workspace& workspace_;
  Random random_;
  std::vector<std::vector<Expected>> reference_;
};

}  // namespace opgauge
