#pragma once

#include <vector>

#include "profile/profile.h"

namespace opgauge {

/// Completes what a reader filled in: links each task to its launch call, its operator and its
/// step, tells communication and copies by their names, and sorts the tables.
void link(Profile& profile);

/// Each host operator's time, less that of the operators directly inside it.
std::vector<Nanos> self_times(const Profile& profile);

}  // namespace opgauge
