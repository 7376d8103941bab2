#pragma once

#include "cli/command.h"
#include "serve/server.h"

namespace opgauge::cli {

/// The options of `serve`, and what to do with them.
Command serve_command_with(const std::function<void(const serve::Options&)>& run);

/// Becomes the server, whose page opens on that run of the history. Throws InputError if it cannot.
[[noreturn]] void serve_run(const Config& config, std::optional<int64_t> run_id);

}  // namespace opgauge::cli
