#pragma once

#include "model/tune_result.h"
#include "report/formats.h"

namespace opgauge {

const std::vector<Format<TuneResult>>& tune_formats();

/// Whether the format of that name has room for one search only.
bool holds_one_run(std::string_view format);

/// The winners as macros for C and C++.
std::string render_header(const TuneResult& result, bool colour);

}  // namespace opgauge
