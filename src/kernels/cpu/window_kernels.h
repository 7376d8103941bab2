#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/cpu/read_ahead.h"

// The loops that slide a window over each channel: pooling and depthwise convolution. They read and
// write only the type that they compute in. Each returns whether it saw a NaN, if it watches.

namespace opgauge::cpu {

enum class WindowOp : uint8_t { kMax, kMin, kSum, kWeightedSum };

/// An input row that the windows of one output row reach.
struct WindowRow {
  int64_t offset;  ///< Of its first pixel.
  int64_t tag;     ///< That pixel's position in its plane; with weights, the row's first tap.
};

/// Channels last: neighbouring output pixels whose windows have the same taps inside the input.
/// With fewer channels than a vector, up to a vector past each pixel is read and overwritten.
struct PixelRun {
  const void* in;
  std::span<const WindowRow> rows;
  int64_t pitch;   ///< From one input pixel to the next.
  int64_t column;  ///< Of the first real tap of the first window.
  int64_t width;   ///< Of the input.
  int64_t first_tap;
  int64_t taps;  ///< In each row.
  int64_t stride;
  int64_t dilation;
  int64_t pixels;  ///< At least a tile.
  int64_t channels;

  void* out;
  int64_t out_pitch;
  void* positions;  ///< Integers as wide as the values.
  int64_t positions_pitch;
  double scale;  ///< For a sum.

  const float* weights;  ///< Tap after tap, with the bias before the first.
  int64_t weights_pitch;

  Pace pace;
  bool bypass_cache;  ///< Only if every vector of `out` is aligned.
};

/// Channels first: one output row. Rows are reduced into a line, and then the line along itself.
struct PlaneRow {
  std::span<const WindowRow> rows;
  float scale;
};

struct PlaneRows {
  const float* in;
  std::span<const PlaneRow> rows;
  int64_t width;  ///< This and `out_width` are at least a vector.
  int64_t out_width;
  int64_t window;
  int64_t stride;  ///< 1 or 2.
  int64_t dilation;
  int64_t pad_left;
  bool halves;   ///< Every window is two wide, in two rows or four, and they tile the row.
  float* lines;  ///< Two of them, padded with the reduction's identity.
  int64_t line_pitch;
  const float* column_scales;  ///< For a sum.
  float* out;
  Pace pace;
  bool bypass_cache;
};

/// Channels first, with a window that is the whole plane.
struct WholePlanes {
  const float* in;
  int64_t size;  ///< Of a plane; at least a vector.
  int64_t count;
  float scale;
  float* out;
  Pace pace;
};

/// Pixels by vectors of channels.
struct PixelTile {
  int pixels;
  int vectors;
};

inline constexpr std::array<PixelTile, 8> kPixelTiles{
    {{1, 4}, {2, 2}, {4, 1}, {1, 8}, {2, 4}, {4, 2}, {8, 1}, {3, 4}}};

/// Vectors along a row.
inline constexpr std::array kPlaneTiles{1, 4};

/// The usual depthwise filters have loops of their own, which take a whole row, padding and all.
struct RowTile {
  int window;
  int stride;
  int pixels;
};

inline constexpr std::array<RowTile, 10> kRowTiles{{{3, 1, 7},
                                                    {3, 1, 8},
                                                    {3, 2, 7},
                                                    {3, 2, 8},
                                                    {5, 1, 7},
                                                    {5, 1, 8},
                                                    {5, 2, 7},
                                                    {5, 2, 8},
                                                    {7, 1, 7},
                                                    {7, 1, 8}}};

using PixelKernel = bool (*)(const PixelRun&);
using PlaneKernel = bool (*)(const PlaneRows&);

/// The kernels of one reduction, by tile. Null where there is none.
struct WindowFamily {
  std::array<PixelKernel, kPixelTiles.size()> pixels;
  std::array<PixelKernel, kRowTiles.size()> rows;
  std::array<PlaneKernel, kPlaneTiles.size()> planes;
  bool (*whole_planes)(const WholePlanes&);
};

struct WindowKernels {
  /// By operation, then whether positions are kept, then whether NaN is watched for.
  std::array<std::array<std::array<WindowFamily, 2>, 2>, 4> families;

  const WindowFamily& of(WindowOp op, bool positions, bool watches) const {
    return families[static_cast<size_t>(op)][positions ? 1 : 0][watches ? 1 : 0];
  }
};

}  // namespace opgauge::cpu
