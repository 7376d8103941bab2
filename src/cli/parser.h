#pragma once

#include <span>

#include "cli/command.h"

namespace opgauge::cli {

/// Hands each option its values and returns the chosen command, or null if help or the version
/// was asked for and has been printed. Throws InputError.
const Command* parse_command_line(std::span<const Command> commands, int argc, char** argv);

}  // namespace opgauge::cli
