#pragma once

#include <vector>

#include "tensile/settings.h"

namespace opgauge::tensile {

/// The sizes of a grid-based library: dense where GEMMs are small, and out to those that fill the
/// GPU four times with the boundary tile. Throws InputError if the settings leave none.
std::vector<GemmSize> grid_sizes(const Settings& settings, int compute_units);

}  // namespace opgauge::tensile
