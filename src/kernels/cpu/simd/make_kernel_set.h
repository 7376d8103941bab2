#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/add.h"
#include "kernels/cpu/simd/dots.h"
#include "kernels/cpu/simd/lanes.h"
#include "kernels/cpu/simd/make_window_kernels.h"
#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/pairs.h"
#include "kernels/cpu/simd/patches.h"
#include "kernels/cpu/simd/probes.h"
#include "kernels/cpu/simd/strip.h"

namespace opgauge::cpu::simd {

template <typename V, typename T, int Rows, int Vectors, Source From>
constexpr StripKernel strip_if_wanted() {
  // Widening a byte costs too much to repeat it for each strip, and the portable target is too rare
  // to be worth the build time: there, taller products pack b first.
  constexpr bool kPacksAhead = sizeof(T) == 1 || V::kIsa == Isa::kPortable;
  constexpr int kMostRows = kPacksAhead && From != Source::kPacked ? 2 : kTallestTile<V, Vectors>;
  if constexpr (Rows <= kMostRows &&
                (From != Source::kPacking || (!kPacksAhead && Rows + 1 >= kMostRows))) {
    return multiply_strip<V, T, Rows, Vectors, From>;
  } else {
    return nullptr;
  }
}

template <typename V, typename T, Source From>
constexpr StripTable make_strips() {
  StripTable table{};
  [&]<int... Tile>(std::integer_sequence<int, Tile...>) {
    constexpr int kRows = kMostTileRows;
    ((table[Tile / kRows][Tile % kRows] =
          strip_if_wanted<V, T, Tile % kRows + 1, Tile / kRows + 1, From>()),
     ...);
  }(std::make_integer_sequence<int, kMostTileRows * kMostTileVectors>{});
  return table;
}

template <typename V, typename T>
constexpr TypedKernels make_packing_kernels() {
  TypedKernels kernels{.lanes = V::kLanes, .widen = widen<V, T>, .transpose = transpose<V, T>};
  if constexpr (std::is_same_v<T, typename V::Scalar>) {
    kernels.packed_strips = make_strips<V, T, Source::kPacked>();
  }
  return kernels;
}

template <typename V, typename T>
constexpr TypedKernels make_matmul_kernels() {
  TypedKernels kernels = make_packing_kernels<V, T>();
  kernels.strips = make_strips<V, T, Source::kInPlace>();
  kernels.packing_strips = make_strips<V, T, Source::kPacking>();
  kernels.dots = {multiply_dots<V, T, 1>, multiply_dots<V, T, 2>, multiply_dots<V, T, 3>,
                  multiply_dots<V, T, 4>};
  kernels.pack_panels = pack_panels<V, T>;
  return kernels;
}

template <typename V, typename T>
constexpr TypedKernels make_all_kernels() {
  TypedKernels kernels = make_matmul_kernels<V, T>();
  kernels.narrow = narrow<V, T>;
  kernels.add = {add<V, T, kAddBlocks[0]>, add<V, T, kAddBlocks[1]>, add<V, T, kAddBlocks[2]>};
  kernels.gather_rows = gather_rows<V, T>;
  kernels.gather_panels = gather_panels<V, T>;
  return kernels;
}

/// Evaluated by the compiler: no code of the target runs before the CPU is known to have it.
template <typename V>
consteval KernelSet make_kernel_set() {
  KernelSet kernels{
      .isa = V::kIsa,
      .registers = V::kRegisters,
      .typed = {make_all_kernels<V, float>(), make_all_kernels<V, Float16>(),
                make_all_kernels<V, BFloat16>(), make_matmul_kernels<DoubleLanes<V>, double>(),
                make_matmul_kernels<V, Float8E4M3>(), make_matmul_kernels<V, Float8E5M2>(),
                make_matmul_kernels<IntegerLanes<V>, int8_t>(),
                make_packing_kernels<IntegerLanes<V>, uint32_t>()},
      .float_windows = make_window_kernels<V>(),
      .double_windows = make_window_kernels<DoubleLanes<V>>(),
      .multiply_add_probe = multiply_add_probe<V>,
      .flops_per_probe_step = int64_t{2} * V::kLanes * kProbeChains<V>,
      .read_probe = read_probe<V>,
  };
  if constexpr (requires { &V::multiply_shorts; }) {
    kernels.int8_pairs = &kVectorPairKernels<ShortPairLanes<V>, int8_t>;
  }
  return kernels;
}

}  // namespace opgauge::cpu::simd
