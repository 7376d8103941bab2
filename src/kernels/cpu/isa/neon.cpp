#include <arm_neon.h>

#include "kernels/cpu/simd/make_kernel_set.h"

namespace opgauge::cpu {
namespace {

struct Neon {
  static constexpr Isa kIsa = Isa::kNeon;
  static constexpr int kLanes = 4;
  static constexpr int kRegisters = 32;
  using Scalar = float;
  using Values = float __attribute__((vector_size(16)));
  using Words = uint32_t __attribute__((vector_size(16)));

  static uint16x4_t read(const void* from) { return vld1_u16(static_cast<const uint16_t*>(from)); }
  static void write(void* to, uint16x4_t bits) { vst1_u16(static_cast<uint16_t*>(to), bits); }

  static Values load_float16(const void* from) {
    return vcvt_f32_f16(vreinterpret_f16_u16(read(from)));
  }
  static void store_float16(void* to, Values value) {
    write(to, vreinterpret_u16_f16(vcvt_f16_f32(value)));
  }
  static Values narrow_float16(Values low, Values high) {
    return vreinterpretq_f32_f16(vcvt_high_f16_f32(vcvt_f16_f32(low), high));
  }
  static Words load_shorts(const void* from) { return vmovl_u16(read(from)); }
  static void store_shorts(void* to, Words words) { write(to, vmovn_u32(words)); }

  // Arm cores notice a stream of whole-line stores themselves.
  static void stream(void* to, Values value) { std::memcpy(to, &value, sizeof value); }
  static Values multiply_add(Values sum, Values x, Values y) {
    asm volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(x), "w"(y));
    return sum;
  }
  static auto multiply_add_doubles(auto sum, auto x, auto y) {
    asm volatile("fmla %0.2d, %1.2d, %2.2d" : "+w"(sum) : "w"(x), "w"(y));
    return sum;
  }
  static Words load_bytes(const void* from) {
    uint32_t bytes = 0;
    std::memcpy(&bytes, from, sizeof bytes);
    return vreinterpretq_u32_s32(vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(bytes)))));
  }
  static void fence() {}
  static void keep_in_register(auto& value) { asm volatile("" : "+w"(value)); }
};

}  // namespace

constinit const KernelSet kNeonKernels = simd::make_kernel_set<Neon>();

}  // namespace opgauge::cpu
