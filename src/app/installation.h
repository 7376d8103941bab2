#pragma once

#include <filesystem>

// Where opgauge's own files are. They are found from the program's place, so a build can be moved.

namespace opgauge {

/// Holds the worker, the built-in plugins and `include/`.
std::filesystem::path support_directory();

std::filesystem::path worker_program();

/// For compiled kernels; created if need be.
std::filesystem::path cache_directory();

}  // namespace opgauge
