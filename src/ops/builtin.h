#pragma once

#include "ops/operators.h"

namespace opgauge {

Operator add_operator();
Operator matmul_operator();
Operator conv2d_operator();
Operator pool_operator(int rank);
std::vector<Operator> training_operators();

}  // namespace opgauge
