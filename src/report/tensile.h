#pragma once

#include <vector>

#include "model/tensile.h"
#include "report/formats.h"

namespace opgauge {

const std::vector<Format<TensileResult>>& tensile_formats();

}  // namespace opgauge
