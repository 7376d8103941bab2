#include "advise/chips.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"

namespace opgauge {
namespace {

/// A name's words must all be words of the reported one; the first row that fits is taken.
const std::vector<Peaks>& chips() {
  static const std::vector<Peaks> table{
      {"B200", 8000, 2250, 1100, 75, 37, 4500},
      {"H200 NVL", 4800, 835, 417, 60, 60, 1670},
      {"H200", 4800, 989, 495, 67, 67, 1979},
      {"H100 PCIe", 2000, 756, 378, 51, 51, 1513},
      {"H100 NVL", 3900, 835, 417, 60, 60, 1670},
      {"H100", 3350, 989, 495, 67, 67, 1979},
      {"A100 80GB PCIe", 1935, 312, 156, 19.5, 19.5, 624},
      {"A100 80GB", 2039, 312, 156, 19.5, 19.5, 624},
      {"A100", 1555, 312, 156, 19.5, 19.5, 624},
      {"L40S", 864, 362, 183, 91.6, 0, 733},
      {"V100 PCIe", 900, 112, 0, 14, 7, 0},
      {"V100", 900, 125, 0, 15.7, 7.8, 0},
      {"T4", 320, 65, 0, 8.1, 0, 130},
      {"MI355X", 8000, 2500, 0, 157.3, 78.6, 5000},
      {"MI325X", 6000, 1307, 654, 163.4, 163.4, 2615},
      {"MI300X", 5300, 1307, 654, 163.4, 163.4, 2615},
      {"MI250X", 1638, 191.5, 0, 47.9, 47.9, 191.5},  // One of its two dies, which is one device.
      {"MI210", 1638, 181, 0, 45.3, 45.3, 181},
  };
  return table;
}

std::vector<std::string> words_of(std::string_view name) {
  std::string lower = lowercase(name);
  std::ranges::replace_if(lower, [](char c) { return c == '-' || c == '_' || c == '/'; }, ' ');
  return split(lower, ' ');
}

}  // namespace

double Peaks::for_type(std::string_view type) const {
  if (type == "float16" || type == "bfloat16") return float16;
  if (type == "tf32") return tf32;
  if (type == "float32") return float32;
  if (type == "float64") return float64;
  return type == "int8" || type == "float8" ? eight_bit : 0;
}

std::optional<Peaks> peaks_of(std::string_view reported_name) {
  const std::vector<std::string> reported = words_of(reported_name);
  const auto is_reported = [&](const std::string& word) {
    return std::ranges::count(reported, word) > 0;
  };
  if (is_reported("mig")) return std::nullopt;
  for (const Peaks& chip : chips()) {
    if (std::ranges::all_of(words_of(chip.name), is_reported)) return chip;
  }
  return std::nullopt;
}

Peaks read_peaks(const std::string& text) {
  if (text.find('=') == std::string::npos) {
    if (auto known = peaks_of(text)) return *known;
    throw InputError(unknown_name("chip", text, names_of(chips())) +
                     "\nFor another, give its peaks: float16=280,gbs=1600");
  }
  Peaks peaks{.name = "the given chip"};
  const std::vector members{&peaks.bandwidth, &peaks.float16, &peaks.tf32,
                            &peaks.float32,   &peaks.float64, &peaks.eight_bit};
  for (const std::string& part : split(text, ',')) {
    const size_t equals = std::min(part.size(), part.find('='));
    const size_t member = position_of("peak", trim(part.substr(0, equals)),
                                      {"gbs", "float16", "tf32", "float32", "float64", "int8"});
    *members[member] = read_number(part.substr(std::min(part.size(), equals + 1)), 1e-3, 1e9);
  }
  return peaks;
}

}  // namespace opgauge
