#include <arm_neon.h>

#include "kernels/cpu/simd/make_kernel_set.h"

namespace opgauge::cpu {
namespace {

struct Neon {
  static constexpr Isa kIsa = Isa::kNeon;
  static constexpr int kLanes = 4;
  static constexpr int kRegisters = 32;
  using Floats = float __attribute__((vector_size(16)));
  using Words = uint32_t __attribute__((vector_size(16)));

  static uint16x4_t read(const void* from) { return vld1_u16(static_cast<const uint16_t*>(from)); }
  static void write(void* to, uint16x4_t bits) { vst1_u16(static_cast<uint16_t*>(to), bits); }

  static Floats load_float16(const void* from) {
    return vcvt_f32_f16(vreinterpret_f16_u16(read(from)));
  }
  static void store_float16(void* to, Floats value) {
    write(to, vreinterpret_u16_f16(vcvt_f16_f32(value)));
  }
  static Floats narrow_float16(Floats low, Floats high) {
    return vreinterpretq_f32_f16(vcvt_high_f16_f32(vcvt_f16_f32(low), high));
  }
  static Words load_shorts(const void* from) { return vmovl_u16(read(from)); }
  static void store_shorts(void* to, Words words) { write(to, vmovn_u32(words)); }

  // Arm cores notice a stream of whole-line stores themselves.
  static void stream(void* to, Floats value) { std::memcpy(to, &value, sizeof value); }
  static Floats multiply_add(Floats sum, Floats x, Floats y) {
    asm volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(x), "w"(y));
    return sum;
  }
  static void fence() {}
  static void keep_in_register(Floats& value) { asm volatile("" : "+w"(value)); }
};

}  // namespace

constinit const KernelSet kNeonKernels = simd::make_kernel_set<Neon>();

}  // namespace opgauge::cpu
