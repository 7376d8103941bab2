#pragma once

#include <string>
#include <vector>

#include "tensile/settings.h"

namespace opgauge::tensile {

/// The distinct GEMMs of logs, as first seen, with their calls added up. A log may hold command
/// lines, a profile's records and any other output. Calls that cannot be used are located in
/// `warnings`. Throws InputError, naming the file, if one has no usable call.
std::vector<Problem> read_call_logs(const std::vector<std::string>& paths, Warnings& warnings);

}  // namespace opgauge::tensile
