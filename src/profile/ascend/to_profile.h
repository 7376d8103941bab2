#pragma once

#include "profile/ascend/raw_capture.h"
#include "profile/profile.h"

namespace opgauge::ascend {

/// Adds a calculated capture's operators, collectives, copies, calls and steps.
void add_to_profile(const RawCapture& capture, Profile& profile);

}  // namespace opgauge::ascend
