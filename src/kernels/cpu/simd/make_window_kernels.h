#pragma once

#include "kernels/cpu/simd/depthwise.h"
#include "kernels/cpu/simd/pixels.h"
#include "kernels/cpu/simd/planes.h"

namespace opgauge::cpu::simd {

template <typename V, WindowOp Op, bool Positions, bool Watches, size_t Index>
constexpr PixelKernel pixel_kernel_if_wanted() {
  constexpr PixelTile kTile = kPixelTiles[Index];
  // Positions take as many registers as values. float64 is too rare to be worth the build time.
  constexpr bool kSmallOnly = Positions || sizeof(typename V::Scalar) == 8;
  if constexpr (!kSmallOnly || kTile.pixels * kTile.vectors == 4) {
    return slide_pixels<V, Op, Positions, Watches, kTile.pixels, kTile.vectors>;
  } else {
    return nullptr;
  }
}

template <typename V, WindowOp Op, bool Positions = false, bool Watches = false>
constexpr WindowFamily make_window_family() {
  WindowFamily family{};
  [&]<size_t... Tile>(std::index_sequence<Tile...>) {
    family.pixels = {pixel_kernel_if_wanted<V, Op, Positions, Watches, Tile>()...};
  }(std::make_index_sequence<kPixelTiles.size()>{});
  if constexpr (!Positions && Op != WindowOp::kWeightedSum && sizeof(typename V::Scalar) == 4) {
    [&]<size_t... Tile>(std::index_sequence<Tile...>) {
      family.planes = {slide_plane<V, Op, Watches, kPlaneTiles[Tile]>...};
    }(std::make_index_sequence<kPlaneTiles.size()>{});
    family.whole_planes = reduce_planes<V, Op, Watches>;
  }
  return family;
}

template <typename V, WindowOp Op>
constexpr std::array<std::array<WindowFamily, 2>, 2> make_window_families() {
  if constexpr (Op == WindowOp::kMax || Op == WindowOp::kMin) {
    return {{{make_window_family<V, Op>(), make_window_family<V, Op, false, true>()},
             {make_window_family<V, Op, true>(), make_window_family<V, Op, true, true>()}}};
  } else if constexpr (Op == WindowOp::kSum || sizeof(typename V::Scalar) == 4) {
    return {{{make_window_family<V, Op>()}}};
  } else {
    return {};
  }
}

template <typename V>
constexpr WindowKernels make_window_kernels() {
  WindowKernels kernels{{make_window_families<V, WindowOp::kMax>(),
                         make_window_families<V, WindowOp::kMin>(),
                         make_window_families<V, WindowOp::kSum>(),
                         make_window_families<V, WindowOp::kWeightedSum>()}};
  if constexpr (sizeof(typename V::Scalar) == 4) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      kernels.filter_rows = {
          filter_row<V, kRowFilters[I].window, kRowFilters[I].stride, kRowFilters[I].pixels>...};
    }(std::make_index_sequence<kRowFilters.size()>{});
  }
  return kernels;
}

}  // namespace opgauge::cpu::simd
