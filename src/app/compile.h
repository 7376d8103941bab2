#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device/gpu/facts.h"
#include "measure/worker.h"

namespace opgauge {

struct CompiledPlugin {
  std::filesystem::path library;
  std::string compiler;  ///< Its version and the flags that shape the code.
};

/// The endings of the files that compile_plugin takes.
const std::vector<std::string>& source_extensions();

bool is_source(const std::filesystem::path& file);

/// Whether compile_plugin made it. Such a file stands for its sources.
bool is_compiled_plugin(const std::filesystem::path& file);

/// The version and flags that a source would be compiled with. Throws a Fault.
std::string describe_compiler(const std::filesystem::path& source,
                              const std::vector<std::string>& extra_flags,
                              const std::optional<gpu::Facts>& gpu);

/// Compiles a user's file for this machine or that GPU, or finds it in the cache. Throws a Fault
/// that holds the compiler's own words. `on_files` learns what went into it. A source that
/// overrides one of the `macros` is refused.
CompiledPlugin compile_plugin(const std::filesystem::path& source,
                              const std::vector<std::string>& extra_flags, const FileSink& on_files,
                              const Settings& macros, const std::optional<gpu::Facts>& gpu);

}  // namespace opgauge
