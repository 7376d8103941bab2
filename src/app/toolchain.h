#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "device/gpu/facts.h"

namespace opgauge {

/// How one kind of source is made into a plugin.
struct Toolchain {
  using Words = std::vector<std::string>;

  Words compiler;
  Words code_flags;  ///< Those that shape the code, which a report names.
  Words other_flags;
  Words to_preprocess;  ///< The text then holds every header and every macro's definition.
  Words to_link;
  Words for_openmp;

  /// nvcc and hipcc pass their arguments on through a shell.
  bool uses_shell = false;

  /// The GPU's name, where the compiler finds its architecture for itself.
  std::string target;
};

/// By the source's ending. Throws a Fault if a GPU's compiler is not installed.
Toolchain toolchain_for(const std::filesystem::path& source, const std::optional<gpu::Facts>& gpu);

}  // namespace opgauge
