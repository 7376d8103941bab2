#pragma once

#include <string>
#include <vector>

#include "model/compare_request.h"

namespace opgauge {

/// The kernels in the request's folder of candidates, with "k9" before "k10". Throws InputError if
/// there are none, or too many.
std::vector<std::string> candidate_files(const CompareRequest& request);

}  // namespace opgauge
