#include "kernels/cpu/kernel_set.h"

namespace opgauge::cpu {

const KernelSet& kernels_for(Isa isa) {
#if defined(__x86_64__)
  constexpr auto kWithPairs = [](Isa extended, const PairKernels& pairs) {
    KernelSet kernels = kAvx512Kernels;
    kernels.isa = extended;
    kernels.pairs = &pairs;
    return kernels;
  };
  static const KernelSet amx = kWithPairs(Isa::kAmx, kAmxPairKernels);
  static const KernelSet avx512_bf16 = kWithPairs(Isa::kAvx512Bf16, kAvx512PairKernels);
  if (isa == Isa::kAmx) return amx;
  if (isa == Isa::kAvx512Bf16) return avx512_bf16;
  if (isa == Isa::kAvx512) return kAvx512Kernels;
  if (isa == Isa::kAvx2) return kAvx2Kernels;
#else
  if (isa == Isa::kNeon) return kNeonKernels;
#endif
  return kPortableKernels;
}

}  // namespace opgauge::cpu
