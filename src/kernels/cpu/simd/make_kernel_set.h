#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/add.h"
#include "kernels/cpu/simd/dots.h"
#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/probes.h"
#include "kernels/cpu/simd/strip.h"

namespace opgauge::cpu::simd {

/// A tile needs registers for its sums, a row of b and one value of a.
template <typename V, typename T, int Rows, int Vectors>
constexpr StripKernel strip_if_it_fits() {
  if constexpr (Rows * Vectors + Vectors + 1 <= V::kRegisters) {
    return multiply_strip<V, T, Rows, Vectors>;
  } else {
    return nullptr;
  }
}

template <typename V, typename T, int Vectors>
constexpr std::array<StripKernel, kMostTileRows> strips_of_width() {
  return []<int... Row>(std::integer_sequence<int, Row...>) {
    return std::array{strip_if_it_fits<V, T, Row + 1, Vectors>()...};
  }(std::make_integer_sequence<int, kMostTileRows>{});
}

template <typename V, typename T>
constexpr TypedKernels make_typed_kernels() {
  return {
      .strips = {strips_of_width<V, T, 1>(), strips_of_width<V, T, 2>(), strips_of_width<V, T, 3>(),
                 strips_of_width<V, T, 4>()},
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
