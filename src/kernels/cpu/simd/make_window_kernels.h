#pragma once

#include "device/isa.h"
#include "kernels/cpu/simd/depthwise.h"
#include "kernels/cpu/simd/pixels.h"
#include "kernels/cpu/simd/planes.h"

namespace opgauge::cpu::simd {

template <typename V, WindowOp Op, bool Positions, bool Watches, size_t Index>
constexpr PixelKernel pixel_kernel_if_wanted() {
  constexpr PixelTile kTile = kPixelTiles[Index];
  // Positions take as many registers as values. The others are too rare to be worth the build time.
  constexpr bool kSmallOnly = Positions || Op == WindowOp::kMin ||
                              sizeof(typename V::Scalar) == 8 || V::kIsa == Isa::kPortable;
  if constexpr (!kSmallOnly || kTile.pixels * kTile.vectors == 4) {
    return slide_pixels<V, Op, Positions, Watches, kTile.pixels, kTile.vectors>;
  } else {
    return nullptr;
  }
}

template <typename V, WindowOp Op, size_t Index>
constexpr PixelKernel row_kernel_if_wanted() {
  constexpr RowTile kTile = kRowTiles[Index];
  if constexpr (Op == WindowOp::kWeightedSum && V::kIsa != Isa::kPortable) {
    return filter_row<V, kTile.window, kTile.stride, kTile.pixels>;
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
  [&]<size_t... Tile>(std::index_sequence<Tile...>) {
    family.rows = {row_kernel_if_wanted<V, Op, Tile>()...};
  }(std::make_index_sequence<kRowTiles.size()>{});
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
  return {{make_window_families<V, WindowOp::kMax>(), make_window_families<V, WindowOp::kMin>(),
           make_window_families<V, WindowOp::kSum>(),
           make_window_families<V, WindowOp::kWeightedSum>()}};
}

}  // namespace opgauge::cpu::simd
