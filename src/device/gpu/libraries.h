#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "device/vendor_library.h"

// Where NVIDIA's libraries are looked for.

namespace opgauge::gpu {

/// Tells a worker the prefixes of the Python environments at hand, one a line.
inline constexpr const char* kPrefixesVariable = "OPGAUGE_PYTHON_PREFIXES";

std::vector<std::filesystem::path> python_prefixes();

/// The first is empty, for the dynamic loader's own search. Then come `prefixes`, the CUDA toolkit
/// and the active Python environment, each with its wheel of that name, such as "cublas".
std::vector<std::filesystem::path> library_folders(std::vector<std::filesystem::path> prefixes,
                                                   std::string_view wheel);

/// The file that `variable` names, or else the first of `names` that is found. Throws InputError.
VendorLibrary open_library(const std::string& variable, std::string_view wheel,
                           const std::vector<std::string>& names);

}  // namespace opgauge::gpu
