#pragma once

#include <string>

#include "model/tune_result.h"

namespace opgauge {

/// The document of docs/tune.md.
std::string to_json(const TuneResult& result);

/// Only each search's best.
std::string to_winners_json(const TuneResult& result);

// Other tools' formats, which hold one search.
std::string to_t4(const TuneResult& result);
std::string to_kernel_tuner_cache(const TuneResult& result);

}  // namespace opgauge
