#include "kernels/cpu/isa/avx512.h"
#include "kernels/cpu/simd/pairs.h"

namespace opgauge::cpu {
namespace {

/// The float32 tiles, with the instruction for pairs in place of the multiply-add.
struct Avx512Pairs : Avx512Base<Avx512Pairs> {
  static Values multiply_add(Values sum, Values x, Values y) {
    sum = _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(x), reinterpret_cast<__m512bh>(y));
    keep_in_register(sum);
    return sum;
  }
};

}  // namespace

constinit const PairKernels kAvx512PairKernels = simd::kVectorPairKernels<Avx512Pairs, BFloat16>;

}  // namespace opgauge::cpu
