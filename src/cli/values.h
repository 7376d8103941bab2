#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/compare_request.h"

// Readers of option values. Each throws InputError.

namespace opgauge::cli {

int64_t read_integer(const std::string& text, int64_t least, int64_t most);
Seconds read_seconds(const std::string& text);

/// Words as a shell would split them, with quotes but no expansion.
std::vector<std::string> read_words(const std::string& text);

/// "[LABEL=]WHAT".
ImplementationRequest read_implementation(const std::string& text);

/// Gives "LABEL:NAME=VALUE,..." to the implementation with that label.
void read_parameters(const std::string& text, std::vector<ImplementationRequest>& implementations);

}  // namespace opgauge::cli
