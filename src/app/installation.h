#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Where opgauge's own files are. They are found from the program's place, so a build can be moved.

namespace opgauge {

/// Holds the worker, the built-in plugins and `include/`.
std::filesystem::path support_directory();

std::filesystem::path worker_program();
std::filesystem::path launcher_program();

/// A program as the shell would find it.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// For compiled kernels and results; created if need be.
std::filesystem::path cache_directory();

}  // namespace opgauge
