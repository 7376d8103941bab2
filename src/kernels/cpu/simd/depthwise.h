#pragma once

#include <algorithm>

#include "kernels/cpu/simd/vector.h"
#include "kernels/cpu/window_kernels.h"

namespace opgauge::cpu::simd {

/// Neighbouring windows share most of their input. Here a row of the filter stays in registers, and
/// each input vector is loaded once for all the windows that take it. `inside` has a bit for each
/// of the tile's input columns that is not padding.
template <typename V, int Window, int Stride, int Pixels, bool Padded>
OPGAUGE_INLINE void filter_tile(const PixelRun& run, const float* corner, uint32_t inside,
                                int64_t channel, float* out) {
  using Values = typename V::Values;
  Values sums[Pixels];
  OPGAUGE_UNROLL
  for (Values& sum : sums) sum = load<V>(run.weights - run.weights_pitch + channel);
  for (const WindowRow& row : run.rows) {
    run.pace.after(Pixels * Window);
    Values weights[Window];
    const float* weight = run.weights + row.tag * run.weights_pitch + channel;
    OPGAUGE_UNROLL
    for (int64_t tap = 0; tap < Window; ++tap, weight = opaque(weight + run.weights_pitch)) {
      weights[tap] = load<V>(weight);
    }
    const float* in = corner + row.offset;
    OPGAUGE_UNROLL
    for (int64_t column = 0; column < (Pixels - 1) * Stride + Window;
         ++column, in = opaque(in + run.pitch)) {
      if (Padded && (inside & 1U << column) == 0) continue;
      const Values value = load<V>(in);
      OPGAUGE_UNROLL
      for (int64_t pixel = 0; pixel < Pixels; ++pixel) {
        const int64_t tap = column - pixel * Stride;
        if (tap >= 0 && tap < Window)
          sums[pixel] = V::multiply_add(sums[pixel], value, weights[tap]);
      }
    }
  }
  OPGAUGE_UNROLL
  for (int64_t pixel = 0; pixel < Pixels; ++pixel, out = opaque(out + run.out_pitch)) {
    store<V>(out, sums[pixel]);
  }
}

template <typename V, int Window, int Stride, int Pixels>
[[gnu::flatten]] bool filter_row(const PixelRun& shared) {
  constexpr int64_t kColumns = (Pixels - 1) * Stride + Window;
  const PixelRun run = shared;
  for (int64_t first = 0; first < run.pixels; first += Pixels) {
    const int64_t pixel = overlapping(first, Pixels, run.pixels);
    const int64_t column = run.column + pixel * Stride;
    const auto bits_before = [&](int64_t end) {
      return (1U << std::clamp<int64_t>(end - column, 0, kColumns)) - 1;
    };
    const uint32_t inside = bits_before(run.width) & ~bits_before(0);
    const float* corner = static_cast<const float*>(run.in) + column * run.pitch;
    float* out = static_cast<float*>(run.out) + pixel * run.out_pitch;
    for (int64_t next = 0; next < run.channels; next += V::kLanes) {
      const int64_t c = overlapping(next, V::kLanes, run.channels);
      if (inside == (1U << kColumns) - 1) {
        filter_tile<V, Window, Stride, Pixels, false>(run, corner + c, inside, c, out + c);
      } else {
        filter_tile<V, Window, Stride, Pixels, true>(run, corner + c, opaque(inside), c, out + c);
      }
    }
  }
  return false;
}

}  // namespace opgauge::cpu::simd
