#pragma once

#include <algorithm>

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/add.h"
#include "kernels/cpu/simd/dots.h"
#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/probes.h"
#include "kernels/cpu/simd/strip.h"

namespace opgauge::cpu::simd {

template <typename V, typename T, int Rows, int Vectors, bool Packs>
constexpr StripKernel strip_if_wanted() {
  // A tile needs registers for its sums, a row of b and one value of a.
  constexpr int kMostRows = std::min(kMostTileRows, (V::kRegisters - Vectors - 1) / Vectors);
  if constexpr (Rows <= kMostRows && (!Packs || Rows + 1 >= kMostRows)) {
    return multiply_strip<V, T, Rows, Vectors, Packs>;
  } else {
    return nullptr;
  }
}

template <typename V, typename T, bool Packs>
constexpr StripTable make_strips() {
  StripTable table{};
  [&]<int... Tile>(std::integer_sequence<int, Tile...>) {
    constexpr int kRows = kMostTileRows;
    ((table[Tile / kRows][Tile % kRows] =
          strip_if_wanted<V, T, Tile % kRows + 1, Tile / kRows + 1, Packs>()),
     ...);
  }(std::make_integer_sequence<int, kMostTileRows * kMostTileVectors>{});
  return table;
}

template <typename V, typename T>
constexpr TypedKernels make_typed_kernels() {
  return {
      .strips = make_strips<V, T, false>(),
      .packing_strips = make_strips<V, T, true>(),
      .dots = {multiply_dots<V, T, 1>, multiply_dots<V, T, 2>, multiply_dots<V, T, 3>,
               multiply_dots<V, T, 4>},
      .widen = widen<V, T>,
      .transpose = transpose<V, T>,
      .pack_panels = pack_panels<V, T>,
      .narrow = narrow<V, T>,
      .add = add<V, T>,
  };
}

/// Evaluated by the compiler: no code of the target runs before the CPU is known to have it.
template <typename V>
consteval KernelSet make_kernel_set() {
  return {
      .isa = V::kIsa,
      .lanes = V::kLanes,
      .registers = V::kRegisters,
      .typed = {make_typed_kernels<V, float>(), make_typed_kernels<V, Float16>(),
                make_typed_kernels<V, BFloat16>()},
      .multiply_add_probe = multiply_add_probe<V>,
      .flops_per_probe_step = int64_t{2} * V::kLanes * kProbeChains<V>,
      .read_probe = read_probe<V>,
  };
}

}  // namespace opgauge::cpu::simd
