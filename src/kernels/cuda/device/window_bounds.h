#pragma once

// Compiled for the device and for the host, so it includes nothing.

namespace opgauge::cuda {

/// How a window moves along one axis, in the 32 bits that every coordinate fits.
struct WindowBounds {
  int size;
  int window;
  int stride;
  int dilation;
  int pad_left;
  int pad_right;
  int out;

  constexpr int span() const { return (window - 1) * dilation + 1; }
  constexpr int start(int o) const { return o * stride - pad_left; }

  /// Whether the input has an element `reach` past the start of output `o`, which is the first of
  /// `run` outputs. Where `reach` is a constant, this mostly is too.
  constexpr bool holds(int o, int reach, int run = 1) const {
    if (pad_left == 0 && start(out - 1) + span() <= size) return true;
    if (reach >= pad_left && start(out - run) + reach < size) return true;
    return static_cast<unsigned>(start(o) + reach) < static_cast<unsigned>(size);
  }

  /// The first tap that lies in the input, and its place there.
  constexpr int first_tap(int o) const { return pad_left == 0 ? 0 : taps_before(o, 0); }
  constexpr int first_place(int o) const { return start(o) + first_tap(o) * dilation; }

  /// This axis's factor of what an average is divided by.
  constexpr int counted_taps(int o, bool counts_padding) const {
    const int end = counts_padding ? size + pad_right : size;
    const int taps = start(out - 1) + span() <= end ? window : taps_before(o, end);
    return counts_padding ? taps : taps - first_tap(o);
  }

 private:
  constexpr int taps_before(int o, int end) const {
    const int taps = end > start(o) ? (end - start(o) + dilation - 1) / dilation : 0;
    return taps < window ? taps : window;
  }
};

}  // namespace opgauge::cuda
