#include "kernels/cpu/kernel_set.h"

#include "tensor/convert.h"

namespace opgauge::cpu {

void KernelSet::convert(DType from_type, const void* from, DType to_type, void* to,
                        int64_t count) const {
  if (to_type == sum_type_of(from_type) && of(from_type).widen != nullptr) {
    of(from_type).widen({from, 0, 1, count}, to, 0);
  } else if (from_type == sum_type_of(to_type) && of(to_type).narrow != nullptr) {
    of(to_type).narrow(from, to, count);
  } else {
    convert_elements(from_type, from, to_type, to, count);
  }
}

const KernelSet& kernels_for(Isa isa) {
#if defined(__x86_64__)
  constexpr auto kWithPairs = [](Isa extended, const PairKernels& pairs) {
    KernelSet kernels = kAvx512Kernels;
    kernels.isa = extended;
    kernels.bfloat16_pairs = &pairs;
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
