#pragma once

#include "cli/command.h"
#include "config/config.h"

namespace opgauge::cli {

/// The options of `compare` that say what to run and how. Each overrides `config`.
std::vector<Option> compare_options(Config& config);

/// Only those named, each with other words for its help, unless they are empty.
std::vector<Option> compare_options(Config& config, const Settings& kept);

}  // namespace opgauge::cli
