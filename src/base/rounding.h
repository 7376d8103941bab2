#pragma once

#include <cmath>

namespace opgauge {

/// The whole number nearest to the exact product, as printf would find it.
inline double round_scaled(double value, double scale) {
  const double scaled = value * scale;
  double whole = std::rint(scaled);
  if (std::abs(scaled - whole) == 0.5) {
    const double lost = std::fma(value, scale, -scaled);
    if (lost != 0) whole = lost > 0 ? std::ceil(scaled) : std::floor(scaled);
  }
  return whole;
}

/// To the nearest multiple of 1 / `scale`.
inline double round_to(double value, double scale) { return round_scaled(value, scale) / scale; }

}  // namespace opgauge
