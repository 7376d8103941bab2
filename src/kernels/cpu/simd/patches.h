#pragma once

#include "kernels/cpu/patch_kernels.h"
#include "kernels/cpu/simd/pack.h"

namespace opgauge::cpu::simd {

/// Whole vectors: the next run overwrites what this one writes too much.
template <typename V, typename T>
OPGAUGE_INLINE void copy_with_overrun(const T* from, float* to, int64_t count) {
  int64_t i = 0;
  for (; i + 4 * V::kLanes <= count; i += 4 * V::kLanes) {
    OPGAUGE_UNROLL
    for (int64_t j = 0; j < 4 * V::kLanes; j += V::kLanes) {
      store<V>(to + i + j, load<V>(from + i + j));
    }
  }
  for (; i < count; i += V::kLanes) store<V>(to + i, opaque_value<V>(load<V>(from + i)));
}

template <typename V, typename T>
OPGAUGE_INLINE void gather_padded_row(const RowPatches& p, const PatchPoint& corner, float* to) {
  for (const PatchRun& run : p.runs) {
    const int64_t offset = corner.offset + run.from.offset;
    const T* from = static_cast<const T*>(p.source.data) + offset;
    if (static_cast<uint32_t>(corner.row + run.from.row) >= p.source.height ||
        static_cast<uint32_t>(corner.column + run.from.column) >= p.source.width) {
      const auto zero = opaque_value<V>(typename V::Values{});
      for (int64_t i = 0; i < run.count; i += V::kLanes) store<V>(to + i, zero);
    } else if (offset + run.count + V::kLanes <= p.source.elements) {
      copy_with_overrun<V>(from, to, run.count);
    } else {
      convert<V>(from, to, run.count);
    }
    to += run.count;
  }
}

/// The same few vectors of each patch.
template <typename V, typename T, int Vectors>
OPGAUGE_INLINE void copy_across(const RowPatches& p, const T* from, float* to) {
  for (const PatchPoint& corner : p.corners) {
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < Vectors * V::kLanes; i += V::kLanes) {
      store<V>(to + i, load<V>(from + corner.offset + i));
    }
    to += p.ld;
  }
}

/// For short runs, a loop along each would be mostly overhead.
template <typename V, typename T>
OPGAUGE_INLINE void gather_whole_rows(const RowPatches& p) {
  constexpr int64_t kLanes = V::kLanes;
  float* to = p.to;
  for (const PatchRun run : p.joined_runs) {
    const T* from = static_cast<const T*>(p.source.data) + run.from.offset;
    int64_t i = 0;
    for (; i + 7 * kLanes < run.count; i += 8 * kLanes) copy_across<V, T, 8>(p, from + i, to + i);
    for (; i + 2 * kLanes < run.count; i += 3 * kLanes) copy_across<V, T, 3>(p, from + i, to + i);
    for (; i < run.count; i += kLanes) copy_across<V, T, 1>(p, from + i, to + i);
    to += run.count;
  }
}

template <typename V, typename T>
[[gnu::flatten]] void gather_rows(const RowPatches& patches) {
  const RowPatches p = patches;
  const auto is_whole = [&](const PatchPoint& corner) {
    return corner.row >= 0 && corner.row + p.extent.row < int64_t{p.source.height} &&
           corner.column >= 0 && corner.column + p.extent.column < int64_t{p.source.width} &&
           corner.offset + p.extent.offset + V::kLanes < p.source.elements;
  };
  for (size_t first = 0, end = 0; first < p.corners.size(); first = end) {
    RowPatches some = p;
    some.to += first * p.ld;
    while (end < p.corners.size() && is_whole(p.corners[end])) ++end;
    some.corners = p.corners.subspan(first, end - first);
    end > first ? gather_whole_rows<V, T>(some)
                : gather_padded_row<V, T>(p, p.corners[end++], some.to);
  }
}

/// A `Spacing` of 0 takes the one that is given at run time.
template <typename V, int Spacing, typename T>
OPGAUGE_INLINE typename V::Values load_spaced(const T* from, int64_t spacing) {
  if constexpr (Spacing == 1) {
    return load<V>(from);
  } else if constexpr (Spacing == 2) {
    return even_lanes<V>(load<V>(from), load<V>(from + V::kLanes));
  } else {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      const VectorOf<std::conditional_t<sizeof(T) == 4, float, uint16_t>, V::kLanes> lanes{
          reinterpret_cast<const std::conditional_t<sizeof(T) == 4, float, uint16_t>*>(
              from)[Lane * spacing]...};
      return load<V>(reinterpret_cast<const T*>(&lanes));
    }(std::make_integer_sequence<int, V::kLanes>{});
  }
}

/// Reads only the lanes of `mask`: at either end of the tensor the others may not exist.
template <typename V, typename T>
[[gnu::noinline, gnu::flatten]] typename V::Words load_lanes(const T* data, int64_t offset,
                                                             int64_t spacing,
                                                             typename V::Words mask) {
  T values[V::kLanes]{};
  for (int64_t lane = 0; lane < V::kLanes; ++lane) {
    if (mask[lane] != 0) values[lane] = data[offset + lane * spacing];
  }
  return reinterpret_cast<typename V::Words>(load<V>(values));
}

/// One piece, for every tap of a few channels, which share each tap's mask.
template <typename V, typename T, int Spacing, bool Adds>
OPGAUGE_INLINE void gather_piece(const PanelPatches& p, const PatchLanes& piece, int64_t first,
                                 int64_t channels) {
  using Words = typename V::Words;
  const auto* data = static_cast<const T*>(p.source.data);
  const int64_t plane = int64_t{p.source.height} * p.source.width;
  const int64_t per_channel = std::ssize(p.taps) * piece.panel_width;
  const int64_t corner = piece.offset + (p.first_channel + first) * plane;
  const bool is_inside = corner >= 0 && corner + (channels - 1) * plane + p.taps.back().offset +
                                                V::kLanes * p.spacing <=
                                            p.source.elements;
  const auto rows = load_words<V>(piece.rows.data());
  const auto columns = load_words<V>(piece.columns.data());
  float* row = p.to + piece.panel_start * p.channels * std::ssize(p.taps) + first * per_channel +
               piece.column_in_panel;
  for (const PatchPoint tap : p.taps) {
    const auto mask = reinterpret_cast<Words>((rows + tap.row < p.source.height) &
                                              (columns + tap.column < p.source.width));
    const auto put = [](float* to, Words bits) {
      store_words<V>(to, Adds ? bits | load_words<V>(to) : bits);
    };
    float* to = row;
    int64_t offset = corner + tap.offset;
    if (is_inside) [[likely]] {
      _Pragma("GCC unroll 4") for (int64_t i = 0; i < channels;
                                   ++i, offset += plane, to += per_channel) {
        put(to, reinterpret_cast<Words>(load_spaced<V, Spacing>(data + offset, p.spacing)) & mask);
      }
    } else {
      for (int64_t i = 0; i < channels; ++i, offset += plane, to += per_channel) {
        const bool exists = offset >= 0 && offset + V::kLanes * p.spacing <= p.source.elements;
        put(to,
            exists
                ? reinterpret_cast<Words>(load_spaced<V, Spacing>(data + offset, p.spacing)) & mask
                : load_lanes<V>(data, offset, p.spacing, mask));
      }
    }
    row += piece.panel_width;
  }
}

/// The same for a whole piece that needs no mask. With a few channels, as in a network's first
/// layer, the masks would cost more than the copies.
template <typename V, typename T, int Spacing>
OPGAUGE_INLINE bool gather_unpadded(const PanelPatches& p, const PatchLanes& piece, int64_t first,
                                    int64_t channels) {
  const int64_t plane = int64_t{p.source.height} * p.source.width;
  const int64_t corner = piece.offset + (p.first_channel + first) * plane;
  const int64_t reach = (channels - 1) * plane + p.taps.back().offset + V::kLanes * p.spacing;
  if (!piece.is_unpadded || corner + reach > p.source.elements) return false;
  const int64_t width = piece.panel_width;
  const T* from = static_cast<const T*>(p.source.data) + corner;
  float* to = p.to + (piece.panel_start * p.channels + first * width) * std::ssize(p.taps) +
              piece.column_in_panel;
  for (int64_t i = 0; i < channels; ++i, from += plane) {
    _Pragma("GCC unroll 4") for (const PatchPoint& tap : p.taps) {
      store<V>(to, load_spaced<V, Spacing>(from + tap.offset, p.spacing));
      to += width;
    }
  }
  return true;
}

template <typename V, typename T, int Spacing>
[[gnu::noinline, gnu::flatten]] void gather_spaced(const PanelPatches& patches) {
  const PanelPatches p = patches;
  for (int64_t first = 0; first < p.channels; first += kChannelsAtOnce) {
    const int64_t channels = std::min(kChannelsAtOnce, p.channels - first);
    for (const PatchLanes& piece : p.pieces) {
      if (channels < kChannelsAtOnce && gather_unpadded<V, T, Spacing>(p, piece, first, channels)) {
        continue;
      }
      piece.adds ? gather_piece<V, T, Spacing, true>(p, piece, first, channels)
                 : gather_piece<V, T, Spacing, false>(p, piece, first, channels);
    }
  }
}

template <typename V, typename T>
void gather_panels(const PanelPatches& patches) {
  if (patches.spacing == 1) return gather_spaced<V, T, 1>(patches);
  patches.spacing == 2 ? gather_spaced<V, T, 2>(patches) : gather_spaced<V, T, 0>(patches);
}

}  // namespace opgauge::cpu::simd
