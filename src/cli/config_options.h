#pragma once

#include "cli/command.h"
#include "config/config.h"

namespace opgauge::cli {

/// --config and --python. They go before a command's own options, which so override the file.
/// `on_load` is called once a file is read.
std::vector<Option> config_and_python_options(Config& config,
                                              const std::function<void()>& on_load = {});

/// Those, and --discover.
std::vector<Option> config_options(Config& config, const std::function<void()>& on_load = {});

}  // namespace opgauge::cli
