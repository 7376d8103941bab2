#include "kernels/cpu/kernel_set.h"

namespace opgauge::cpu {

const KernelSet& kernels_for(Isa isa) {
#if defined(__x86_64__)
  if (isa == Isa::kAvx512) return kAvx512Kernels;
  if (isa == Isa::kAvx2) return kAvx2Kernels;
#else
  if (isa == Isa::kNeon) return kNeonKernels;
#endif
  return kPortableKernels;
}

}  // namespace opgauge::cpu
