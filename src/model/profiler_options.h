#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"

namespace opgauge {

/// In the order in which they are looked for.
enum class ProfilerKind : uint8_t { kMsprof, kRocprof, kNsys, kNcu, kTorch };
inline constexpr std::array<std::string_view, 5> kProfilerNames{"msprof", "rocprofv3", "nsys",
                                                                "ncu", "torch"};

struct ProfilerOptions {
  std::optional<ProfilerKind> kind;  ///< By default the first that is installed.
  std::string msprof_command = "msprof";
  std::vector<std::string> msprof_arguments;
  std::vector<std::string> arguments;  ///< For whichever runs.
  std::string output_dir = "./profiling_results";
  std::optional<Seconds> timeout;
  std::optional<int64_t> retries;  ///< By default those for a busy device.
};

}  // namespace opgauge
