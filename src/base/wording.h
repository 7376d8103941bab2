#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Figures and names as people read them.

namespace opgauge {

/// Three significant digits, never in exponent form.
std::string format_figure(double value);

/// "812 ns", "14.2 ms".
std::string duration_text(double nanoseconds);

/// "37%", "0.4%", "99.8%".
std::string share_text(double share);

/// "1 kernel", "6,080 kernels".
std::string count_text(int64_t count, std::string_view noun);

/// At most `width` characters, with an ellipsis in the middle: a kernel's name tells most at its
/// two ends.
std::string clipped(std::string_view text, size_t width);

}  // namespace opgauge
