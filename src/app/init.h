#pragma once

#include <filesystem>

#include "model/created.h"

namespace opgauge {

/// Writes a commented configuration and two templates into the folder. Throws InputError, also
/// if a configuration is there and may not be replaced.
Created initialise(const std::filesystem::path& folder, bool replaces);

}  // namespace opgauge
