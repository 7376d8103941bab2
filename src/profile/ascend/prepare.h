#pragma once

#include "profile/ascend/device.h"

namespace opgauge::ascend {

/// Reads what the plan and the calculators start from, and notes what the device lacks.
void prepare(Device& device, Caveats& caveats);

/// Names the data files that nothing reads.
void note_unread(const Folder& folder, Caveats& caveats);

}  // namespace opgauge::ascend
