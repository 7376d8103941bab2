#pragma once

#include <cstdint>
#include <string>

#include "base/clock.h"

// Readers of the values that options and settings share. Each throws InputError.

namespace opgauge {

int64_t read_integer(const std::string& text, int64_t least, int64_t most);
double read_number(const std::string& text, double least, double most);

/// Above 0.
Seconds read_seconds(const std::string& text);

/// "2%" is 0.02. The sign is needed, as 0.02 could mean either.
double read_percentage(const std::string& text);

bool read_flag(const std::string& text);

}  // namespace opgauge
