#pragma once

#include <span>

#include "tensile/settings.h"

namespace opgauge::tensile {

/// The GPU as the settings amend it, and their target or else the oldest that does what they ask.
/// A GA that the target lacks is turned off, with a warning. Throws InputError.
Platform platform_for(const Gpu& gpu, std::span<const Problem> problems, Settings& settings,
                      Warnings& warnings);

/// The first for hipBLASLt that knows the architecture.
const Target& oldest_target_for(const Architecture& architecture);

}  // namespace opgauge::tensile
