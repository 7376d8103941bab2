#pragma once

#include <optional>
#include <string_view>

#include "tensile/problem.h"

// One call in a log of hipBLASLt or rocBLAS. Each reader gives nothing for a call that is no GEMM,
// ignores the fields that it does not need, and throws InputError for one that it cannot use.

namespace opgauge::tensile {

/// The words after "hipblaslt-bench" or "rocblas-bench".
std::optional<Problem> read_bench_command(std::string_view arguments, bool is_rocblas);

/// The "name: value, ..." of a profile's record.
std::optional<Problem> read_profile_record(std::string_view fields);

}  // namespace opgauge::tensile
