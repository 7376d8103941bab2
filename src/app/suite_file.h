#pragma once

#include <filesystem>

#include "model/workload.h"

namespace opgauge {

/// A CSV or YAML list of shapes, as docs/suites.md describes. Throws InputError, naming the file
/// and the line.
WorkItems read_suite_file(const std::filesystem::path& path);

}  // namespace opgauge
