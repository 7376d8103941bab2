#pragma once

#include "kernels/cpu/simd/reduction.h"

namespace opgauge::cpu::simd {

/// The windows of a few pixels, for a few vectors of channels, reduced in registers.
template <typename V, WindowOp Op, bool Positions, bool Watches, int Pixels, int Vectors>
struct PixelTileOf {
  using Scalar = typename V::Scalar;
  using Values = typename V::Values;
  using Words = typename V::Words;
  using Reduce = Reduction<V, Op, Watches>;
  static constexpr int64_t kCount = Pixels * Vectors;

  Values best[kCount];
  Words where[Positions ? kCount : 1];  ///< As for the first pixel's window.

  OPGAUGE_INLINE static Words repeated(int64_t position) {
    return Words{} + static_cast<std::remove_cvref_t<decltype(Words{}[0])>>(position);
  }

  OPGAUGE_INLINE void start(const PixelRun& run, int64_t channel) {
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < kCount; ++i) {
      best[i] = Reduce::identity();
      if constexpr (Positions) where[i] = repeated(run.rows[0].tag);
      if constexpr (Op == WindowOp::kWeightedSum) {
        best[i] = load<V>(run.weights - run.weights_pitch + channel + i / Pixels * V::kLanes);
      }
    }
  }

  // NOLINTBEGIN(misc-const-correctness): other instances of the template change these.
  OPGAUGE_INLINE void take_tap(const Scalar* in, int64_t step, const float* weights, Words position,
                               Reduce& reduce) {
    Values previous{};
    Values weight{};
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < kCount; ++i) {
      Values value = load<V>(in + i % Pixels * step + i / Pixels * V::kLanes);
      if constexpr (Watches || Positions) V::keep_in_register(value);
      if constexpr (Op == WindowOp::kWeightedSum) {
        if (i % Pixels == 0) weight = load<V>(weights + i / Pixels * V::kLanes);
        best[i] = V::multiply_add(best[i], value, weight);
      } else {
        if constexpr (Positions) where[i] = Reduce::beats(value, best[i]) ? position : where[i];
        best[i] = Reduce::combine(best[i], value);
        reduce.watch(value, previous, i, kCount);
      }
    }
  }

  OPGAUGE_INLINE void reduce_windows(const PixelRun& run, int64_t pixel, int64_t channel,
                                     Reduce& reduce) {
    const int64_t step = run.stride * run.pitch;
    const int64_t tap_step = run.dilation * run.pitch;
    const Scalar* corner =
        static_cast<const Scalar*>(run.in) + run.column * run.pitch + pixel * step + channel;
    for (const WindowRow& row : run.rows) {
      run.pace.after(kCount * run.taps);
      const Scalar* in = corner + row.offset;
      const float* weights = nullptr;
      if constexpr (Op == WindowOp::kWeightedSum) {
        weights = run.weights + (row.tag + run.first_tap) * run.weights_pitch + channel;
      }
      Words position = repeated(row.tag);
      int64_t taps = run.taps;
      _Pragma("GCC unroll 1") for (; taps > 0; --taps, in = opaque(in + tap_step)) {
        take_tap(in, step, weights, position, reduce);
        if constexpr (Op == WindowOp::kWeightedSum) weights += run.weights_pitch;
        if constexpr (Positions) position += repeated(run.dilation);
      }
    }
  }

  // NOLINTEND(misc-const-correctness)

  OPGAUGE_INLINE void write(const PixelRun& run, int64_t pixel, int64_t channel,
                            bool bypass_cache) {
    const auto scale = broadcast<V>(static_cast<Scalar>(run.scale));
    OPGAUGE_UNROLL
    for (int64_t p = 0; p < Pixels; ++p) {
      OPGAUGE_UNROLL
      for (int64_t v = 0; v < Vectors; ++v) {
        const int64_t i = v * Pixels + p;
        const int64_t lane = channel + v * V::kLanes;
        store_result<V>(static_cast<Scalar*>(run.out) + (pixel + p) * run.out_pitch + lane,
                        Op == WindowOp::kSum ? best[i] * scale : best[i], bypass_cache);
        if constexpr (Positions) {
          store_words<V>(
              static_cast<Scalar*>(run.positions) + (pixel + p) * run.positions_pitch + lane,
              where[i] + repeated(run.column + (pixel + p) * run.stride));
        }
      }
    }
  }

  OPGAUGE_INLINE static void slide(const PixelRun& run, int64_t pixel, int64_t channel,
                                   Reduce& reduce) {
    PixelTileOf tile;
    tile.start(run, channel);
    tile.reduce_windows(run, pixel, channel, reduce);
    run.bypass_cache ? tile.write(run, pixel, channel, true)
                     : tile.write(run, pixel, channel, false);
  }
};

template <typename V, WindowOp Op, bool Positions, bool Watches, int Pixels, int Vectors>
[[gnu::flatten]] bool slide_pixels(const PixelRun& shared) {
  constexpr int64_t kWidth = Vectors * V::kLanes;
  const PixelRun run = shared;
  Reduction<V, Op, Watches> reduce;
  for (int64_t first = 0; first < run.pixels; first += Pixels) {
    const int64_t pixel = overlapping(first, Pixels, run.pixels);
    int64_t channel = 0;
    for (; Vectors > 1 && channel + kWidth <= run.channels; channel += kWidth) {
      PixelTileOf<V, Op, Positions, Watches, Pixels, Vectors>::slide(run, pixel, channel, reduce);
    }
    for (; channel < run.channels; channel += V::kLanes) {
      PixelTileOf<V, Op, Positions, Watches, Pixels, 1>::slide(
          run, pixel, overlapping(channel, V::kLanes, run.channels), reduce);
    }
  }
  return reduce.saw_nan();
}

}  // namespace opgauge::cpu::simd
