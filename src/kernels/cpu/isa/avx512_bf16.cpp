#include "kernels/cpu/isa/avx512.h"
#include "kernels/cpu/simd/interleave.h"
#include "kernels/cpu/simd/probes.h"
#include "kernels/cpu/simd/strip.h"

namespace opgauge::cpu {
namespace {

/// The float32 tiles, with the instruction for pairs in place of the multiply-add.
struct Avx512Pairs : Avx512Base<Avx512Pairs> {
  static Floats multiply_add(Floats sum, Floats x, Floats y) {
    sum = _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(x), reinterpret_cast<__m512bh>(y));
    keep_in_register(sum);
    return sum;
  }
};

constexpr int kRows = 8;
constexpr int kVectors = 2;

void multiply(const Strip& strip, int64_t rows) {
  [&]<int... Row>(std::integer_sequence<int, Row...>) {
    ((rows == Row + 1 ? simd::multiply_strip<Avx512Pairs, float, Row + 1, kVectors, false>(strip)
                      : void()),
     ...);
  }(std::make_integer_sequence<int, kRows>{});
}

void nothing() {}

}  // namespace

constinit const PairKernels kAvx512PairKernels{
    .rows = kRows,
    .columns = int64_t{kVectors} * Avx512Pairs::kLanes,
    .pair_step = 1,
    .speedup = 2,
    .multiply = multiply,
    .interleave = simd::interleave<Avx512Pairs>,
    .begin = nothing,
    .end = nothing,
    .probe = simd::multiply_add_probe<Avx512Pairs>,
    .flops_per_probe_step = int64_t{4} * Avx512Pairs::kLanes * simd::kProbeChains<Avx512Pairs>,
};

}  // namespace opgauge::cpu
