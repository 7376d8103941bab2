#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/arithmetic.h"
#include "base/settings.h"
#include "tensor/shape.h"

namespace opgauge {

/// How a window moves along one axis. Tap t of output o reads start(o) + t * dilation.
struct WindowAxis {
  int64_t size = 1;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_left = 0;
  int64_t pad_right = 0;
  int64_t out = 1;

  int64_t span() const { return (window - 1) * dilation + 1; }
  int64_t start(int64_t o) const { return o * stride - pad_left; }

  /// The taps that lie in the input; there may be none.
  Range taps(int64_t o) const {
    const int64_t first = start(o) >= 0 ? 0 : ceil_div(-start(o), dilation);
    return {first, std::max(first, taps_before(o, size))};
  }

  /// How many lie in the input or its padding. With ceil_mode the last window may overhang both.
  int64_t padded_taps(int64_t o) const { return taps_before(o, size + pad_right); }

  /// How far the last window reaches past the input.
  int64_t overhang() const { return start(out - 1) + span() - size; }

 private:
  int64_t taps_before(int64_t o, int64_t end) const {
    return start(o) + span() <= end ? window : ceil_div(end - start(o), dilation);
  }
};

/// A batch of images or volumes, and the window that slides over them.
struct Windows {
  int64_t n = 1;
  int64_t c = 1;
  int rank = 2;
  WindowAxis d;  ///< An image is a volume of depth 1.
  WindowAxis h;
  WindowAxis w;
  bool channels_last = false;

  /// Reads the sizes, window, stride, dilation, padding and layout. Call `fit` afterwards.
  static Windows read(SettingsReader& reader, int rank, bool stride_is_window);

  /// The keys that `read` takes, and then `more`.
  static std::vector<std::string> keys(int rank, std::initializer_list<std::string> more);

  /// Works out the output's size. Throws InputError if it would be empty.
  void fit(bool ceil_mode);

  /// Throws InputError if any window holds nothing but padding.
  void require_real_taps() const;

  /// "n=1,c=3,h=8,w=8", and ",window=3,stride=1,pad=0" with what else is not the default.
  std::string sizes_text() const;
  std::string window_text() const;
  std::string layout_text() const;

  /// The window's settings, in full, as a plugin is told them.
  Settings attributes() const;

  /// One setting of each axis in use.
  Shape each(int64_t WindowAxis::* setting) const;

  /// A tensor [outer, channels, spatial…] in this layout.
  TensorSpec tensor(std::string name, DType dtype, int64_t outer, int64_t channels,
                    int64_t WindowAxis::* spatial) const;

  int64_t plane() const { return d.size * h.size * w.size; }
  int64_t out_plane() const { return d.out * h.out * w.out; }
  int64_t taps() const { return d.window * h.window * w.window; }

  /// Where an element lies in a tensor of this layout with that many channels and pixels.
  int64_t offset(int64_t image, int64_t channel, int64_t pixel, int64_t channels,
                 int64_t pixels) const {
    return channels_last ? (image * pixels + pixel) * channels + channel
                         : (image * channels + channel) * pixels + pixel;
  }

  struct Place {
    int64_t image;
    int64_t channel;
    int64_t pixel;
  };
  Place out_place(int64_t offset, int64_t channels) const;
};

}  // namespace opgauge
