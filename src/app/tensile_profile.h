#pragma once

#include "model/tensile.h"
#include "tensile/problem.h"

namespace opgauge {

/// Whether it is a profile, and not a log of calls.
bool is_profile(const std::string& path);

/// The heaviest matmuls, as torch hands them to hipBLASLt. Only their rows stay in `work`. Throws
/// InputError if there is none.
std::vector<tensile::Problem> take_gemms(Projection& work, const Top& top);

/// Notes in `work` the rows for which the plan has no size.
void note_left_out(const TuningPlan& plan, Projection& work);

}  // namespace opgauge
