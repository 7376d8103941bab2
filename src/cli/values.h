#pragma once

#include <string>
#include <vector>

#include "model/compare_request.h"

// Readers of option values. Each throws InputError.

namespace opgauge::cli {

/// Words as a shell would split them, with quotes but no expansion.
std::vector<std::string> read_words(const std::string& text);

/// "10", "90%" or "all".
Top read_top(const std::string& text);

/// "2/8".
Shard read_shard(const std::string& text);

/// Bytes, from "512M", "2G" or "1.5GiB".
int64_t read_size(const std::string& text);

/// "[LABEL=]WHAT".
ImplementationRequest read_implementation(const std::string& text);

/// Gives "LABEL:NAME=VALUE,..." to the implementation with that label.
void read_parameters(const std::string& text, CompareRequest& request);

}  // namespace opgauge::cli
