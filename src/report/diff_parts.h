#pragma once

#include "model/diff.h"
#include "report/grid.h"

// The pieces that the reports of a diff share.

namespace opgauge {

Style style_of(const Change& change);

/// "+1.20 ms".
std::string signed_time(double time);

std::string answer(const Diff& diff);

/// Nothing without a gate.
std::string gate_text(const Diff& diff);

/// Those that have rows.
std::vector<Grid> grids_of(const Diff& diff, size_t most);

}  // namespace opgauge
