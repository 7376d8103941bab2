#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "measure/worker.h"

namespace opgauge {

struct CompiledPlugin {
  std::filesystem::path library;
  std::string compiler;  ///< Its version and the flags that shape the code.
};

/// The endings of the files that compile_plugin takes.
const std::vector<std::string>& source_extensions();

/// Compiles a user's C or C++ file for this machine, or finds it in the cache. Throws a Fault that
/// holds the compiler's own words. `on_files` learns what went into it.
CompiledPlugin compile_plugin(const std::filesystem::path& source,
                              const std::vector<std::string>& extra_flags,
                              const FileSink& on_files);

}  // namespace opgauge
