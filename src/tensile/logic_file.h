#pragma once

#include <string>

#include "model/tensile.h"
#include "tensile/hardware.h"

namespace opgauge::tensile {

/// What TensileLite writes after a run: the winning kernel of each size.
struct Logic {
  TuningResults::Library library;  ///< Without ranks.
  ProblemType type;
  std::optional<Gpu> gpu;  ///< None for an architecture that we have no facts of.
  bool names_compute_units = false;
};

/// Reads the list of twelve items, or the map of later versions. Throws InputError, naming the
/// file and the line.
Logic read_logic(const std::string& path);

}  // namespace opgauge::tensile
