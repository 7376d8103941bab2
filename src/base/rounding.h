#pragma once

#include <cmath>

namespace opgauge {

/// To the nearest multiple of 1 / `scale`, judged by the double's exact value as printf does.
inline double round_to(double value, double scale) {
  const double scaled = value * scale;
  double whole = std::rint(scaled);
  if (std::abs(scaled - whole) == 0.5) {
    const double lost = std::fma(value, scale, -scaled);
    if (lost != 0) whole = lost > 0 ? std::ceil(scaled) : std::floor(scaled);
  }
  return whole / scale;
}

}  // namespace opgauge
