#pragma once

#include <string>
#include <vector>

#include "base/log.h"

namespace opgauge {

/// Options as msprof accepts them: each one word, and those that it lacks replaced by what they
/// mean. `log` is told of each replacement. Throws InputError.
std::vector<std::string> msprof_arguments(const std::vector<std::string>& given, const Log& log);

}  // namespace opgauge
