#pragma once

#include "pool_tally.cuh"
#include "window_bounds.h"

// How a thread reads the windows of THREAD_M outputs that are neighbours in memory: channels of one
// pixel, or pixels of one row.

using Input = INPUT;
using opgauge::cuda::WindowBounds;
constexpr WindowBounds kD{AXIS_D};
constexpr WindowBounds kH{AXIS_H};
constexpr WindowBounds kW{AXIS_W};
constexpr Index kPlane = static_cast<Index>(kD.size) * kH.size * kW.size;
constexpr Index kRows = static_cast<Index>(kD.window) * kH.window;
constexpr Index kTaps = kRows * kW.window;
constexpr Index kPitch = CHANNELS_LAST ? CHANNELS : 1;  // From one place of a plane to the next.
constexpr int kPixels = CHANNELS_LAST ? 1 : THREAD_M;
constexpr int kChannels = THREAD_M / kPixels;

/// The first of a thread's outputs.
struct Site {
  Index plane;  ///< Where its channel starts in the input.
  int d;
  int h;
  int w;

  static Site of(Index output) {
    const Index pixel = output / kPitch;
    const Index row = pixel / kW.out;
    const Index slice = row / kH.out;
    return {slice / kD.out * kPlane * kPitch + output % kPitch, static_cast<int>(slice % kD.out),
            static_cast<int>(row % kH.out), static_cast<int>(pixel % kW.out)};
  }

  /// Of the output that many further on.
  int w_of(int i) const { return w + i / kChannels; }
  Index plane_of(int i) const { return plane + i % kChannels; }
};

inline Index place_of(int d, int h, int w) {
  return (static_cast<Index>(d) * kH.size + h) * kW.size + w;
}

/// A tap in the padding reads some element of the input in its stead, so that no branch holds a
/// load back.
struct Tap {
  Index place;
  bool is_inside;

  /// The start of one of the window's rows.
  static Tap row(const Site& site, Index index) {
    const int deep = static_cast<int>(index / kH.window) * kD.dilation;
    const int down = static_cast<int>(index % kH.window) * kH.dilation;
    const bool has_d = kD.holds(site.d, deep);
    const bool has_h = kH.holds(site.h, down);
    return {place_of(has_d ? kD.start(site.d) + deep : 0, has_h ? kH.start(site.h) + down : 0, 0),
            has_d && has_h};
  }

  Tap along(const Site& site, int reach) const {
    const bool has_w = kW.holds(site.w, reach, kPixels);
    return {place + (has_w ? kW.start(site.w) + reach : 0), is_inside && has_w};
  }

  template <int Count>
  void read(const Input* x, const Site& site, Compute* values) const {
    const auto pack = load<Count>(x + site.plane + place * kPitch);
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = is_inside ? widen(pack.at[i]) : identity();
  }
};

/// Tap by tap. `Sharers` threads split the window, and this one takes THREAD_N taps in its turn.
template <int Sharers>
inline void scan_taps(const Input* x, const Site& site, int turn, Tally* tallies) {
  constexpr int kEachTrip = BLOCK_N / Sharers;
  constexpr Index kTrips = (kTaps + BLOCK_N - 1) / BLOCK_N;
  constexpr int kUnrolled = UNROLLED;
#pragma unroll kUnrolled
  for (Index trip = 0; trip < kTrips; ++trip) {
#pragma unroll
    for (int i = 0; i < kEachTrip; ++i) {
      const Index wanted =
          trip * BLOCK_N + (i / THREAD_N * Sharers + turn) * THREAD_N + i % THREAD_N;
      const Index index = kTaps % BLOCK_N == 0 ? wanted : lesser(wanted, kTaps - 1);
      Tap row = Tap::row(site, index / kW.window);
      row.is_inside = row.is_inside && index == wanted;
      const int reach = static_cast<int>(index % kW.window) * kW.dilation;
#pragma unroll
      for (int pixel = 0; pixel < kPixels; ++pixel) {
        const Tap tap = row.along(site, reach + pixel * kW.stride);
        Compute values[kChannels];
        tap.read<kChannels>(x, site, values);
#pragma unroll
        for (int c = 0; c < kChannels; ++c) tallies[pixel + c].take(values[c], tap.place);
      }
    }
  }
}

/// Row by row, with channels first. All that the thread's windows span of a row is read once, in
/// vectors of `Width` that lie wholly in the input or wholly in its padding.
template <int Width>
inline void scan_lines(const Input* x, const Site& site, Tally* tallies) {
  constexpr int kLine = (THREAD_M - 1) * kW.stride + kW.span();
  constexpr int kHead = lesser(kW.pad_left % Width, kLine);
  constexpr int kTail = kHead + (kLine - kHead) / Width * Width;
  constexpr int kUnrolled = UNROLLED;
#pragma unroll kUnrolled
  for (Index index = 0; index < kRows; ++index) {
    const Tap row = Tap::row(site, index);
    Compute line[kLine];
#pragma unroll
    for (int at = 0; at < kLine; ++at) {
      if (at < kHead || at >= kTail) {
        row.along(site, at).read<1>(x, site, line + at);
      } else if ((at - kHead) % Width == 0) {
        row.along(site, at).read<Width>(x, site, line + at);
      }
    }
#pragma unroll
    for (int pixel = 0; pixel < THREAD_M; ++pixel) {
#pragma unroll
      for (int tap = 0; tap < kW.window; ++tap) {
        const int at = pixel * kW.stride + tap * kW.dilation;
        tallies[pixel].take(line[at], row.place + kW.start(site.w) + at);
      }
    }
  }
}
