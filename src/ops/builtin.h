#pragma once

#include "ops/operators.h"

namespace opgauge {

Operator add_operator();
Operator matmul_operator();

}  // namespace opgauge
