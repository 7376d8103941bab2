#pragma once

#include <filesystem>

#include "model/created.h"

namespace opgauge {

/// Writes a commented configuration into the folder. Throws InputError, also if one is there and
/// may not be replaced.
Created initialise(const std::filesystem::path& folder, bool replaces);

}  // namespace opgauge
