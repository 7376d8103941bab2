#include "kernels/cpu/isa/avx512.h"

#include "kernels/cpu/simd/make_kernel_set.h"

namespace opgauge::cpu {
namespace {

struct Avx512 : Avx512Base<Avx512> {};

}  // namespace

constinit const KernelSet kAvx512Kernels = simd::make_kernel_set<Avx512>();

}  // namespace opgauge::cpu
