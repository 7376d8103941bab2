#pragma once

#include <vector>

#include "backends/blas/library.h"
#include "backends/common/routes.h"

// The operators as any library with the standard 32-bit CBLAS interface runs them.

namespace opgauge::backend::blas {

/// gemm; gemv for one row or column; and the library's 16-bit products, where it has them.
std::vector<Route> matmul_routes(const Library& library);

/// scopy and saxpy; and vsAdd, where the library has it.
std::vector<Route> add_routes(const Library& library);

}  // namespace opgauge::backend::blas
