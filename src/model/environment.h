#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/settings.h"

namespace opgauge {

/// Where and with what a result was measured.
struct Environment {
  std::string version;  ///< opgauge's
  std::string date;     ///< ISO 8601, UTC
  std::string system;
  std::string cpu;
  std::string isa;
  int cores = 0;
  int threads = 0;
  std::vector<int> cpus;
  std::string compiler;                        ///< That built opgauge and its kernels.
  std::optional<std::string> source_compiler;  ///< That built the user's, with its flags.
  Settings libraries;                          ///< Version and code path, by implementation.
  std::optional<std::string> rocm;
  std::optional<std::string> cuda;
  std::optional<std::string> cann;
  std::string device = "cpu";
  std::optional<std::string> device_name;  ///< Of an accelerator.
  std::optional<std::string> python;       ///< Its version and path, if any was used.
};

}  // namespace opgauge
