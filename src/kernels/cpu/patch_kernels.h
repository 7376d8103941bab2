#pragma once

#include <array>
#include <cstdint>
#include <span>

// A convolution is a product with the matrix of the input's patches, one patch for each output
// pixel. These loops build a small block of that matrix, as float32, just before it is used.

namespace opgauge::cpu {

inline constexpr int kMostLanes = 16;

/// Channels first: more planes side by side would fight over L1's sets.
inline constexpr int64_t kChannelsAtOnce = 8;

/// A place in the input, or a distance: as row and column, and in elements.
struct PatchPoint {
  int32_t row;
  int32_t column;
  int64_t offset;
};

struct PatchSource {
  const void* data;
  int64_t elements;  ///< Of the whole tensor. Nothing outside it is read.
  uint32_t height;
  uint32_t width;
};

/// Part of a patch that lies in one piece in a channels-last input.
struct PatchRun {
  PatchPoint from;  ///< From the patch's corner.
  int64_t count;
};

/// Channels last: each patch becomes a row of a. Up to a vector past each row is overwritten.
struct RowPatches {
  PatchSource source;
  std::span<const PatchPoint> corners;
  std::span<const PatchRun> runs;  ///< One for each tap, in order.
  std::span<const PatchRun>
      joined_runs;    ///< The same in fewer pieces, for a patch with no padding.
  PatchPoint extent;  ///< From a corner to the last element of its patch.
  float* to;
  int64_t ld;
};

/// Those lanes of one vector of pixels whose corners lie evenly spaced in the input.
struct PatchLanes {
  /// Each lane's corner. A lane that belongs to another piece has a row far outside the input.
  std::array<uint32_t, kMostLanes> rows;
  std::array<uint32_t, kMostLanes> columns;
  int64_t offset;       ///< Of the corner that lane 0 would have.
  int64_t panel_start;  ///< In columns.
  int64_t panel_width;
  int64_t column_in_panel;
  bool adds;         ///< An earlier piece has written the vector.
  bool is_unpadded;  ///< It has every lane, and no tap of any lies in the padding.
};

/// Channels first: each patch becomes a column of b, packed in panels.
struct PanelPatches {
  PatchSource source;
  std::span<const PatchLanes> pieces;
  std::span<const PatchPoint> taps;
  int64_t spacing;  ///< Between the corners of neighbouring lanes.
  int64_t first_channel;
  int64_t channels;
  float* to;
};

}  // namespace opgauge::cpu
