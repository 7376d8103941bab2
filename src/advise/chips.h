#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opgauge {

/// A data sheet's dense peaks, in TFLOP/s and GB/s. 0 is none, or not published.
struct Peaks {
  std::string name;
  double bandwidth = 0;
  double float16 = 0;  ///< And bfloat16, where the chip has it.
  double tf32 = 0;
  double float32 = 0;
  double float64 = 0;
  double eight_bit = 0;

  double for_type(std::string_view type) const;
};

/// The chip that a profiler calls so, if it is known.
std::optional<Peaks> peaks_of(std::string_view reported_name);

/// A chip's name, or "float16=TFLOPS,...,gbs=BANDWIDTH". Throws InputError.
Peaks read_peaks(const std::string& text);

}  // namespace opgauge
