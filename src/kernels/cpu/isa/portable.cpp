#include "kernels/cpu/simd/make_kernel_set.h"

namespace opgauge::cpu {
namespace {

/// No intrinsics: the compiler maps these vectors to whatever every CPU of the family has.
struct Portable {
  static constexpr Isa kIsa = Isa::kPortable;
  static constexpr int kLanes = 4;
  static constexpr int kRegisters = 16;
  using Scalar = float;
  using Values = float __attribute__((vector_size(16)));
  using Words = uint32_t __attribute__((vector_size(16)));
  using Shorts = uint16_t __attribute__((vector_size(8)));

  [[gnu::noinline]] static Values load_float16(const Float16* from) {
    Values value{};
    for (int i = 0; i < kLanes; ++i) value[i] = static_cast<float>(from[i]);
    return value;
  }
  [[gnu::noinline]] static void store_float16(Float16* to, Values value) {
    for (int i = 0; i < kLanes; ++i) to[i] = Float16(value[i]);
  }
  static Values narrow_float16(Values low, Values high) {
    std::array<Float16, 8> both;
    store_float16(both.data(), low);
    store_float16(both.data() + kLanes, high);
    return std::bit_cast<Values>(both);
  }
  static Words load_shorts(const void* from) {
    Shorts shorts;
    std::memcpy(&shorts, from, sizeof shorts);
    return __builtin_convertvector(shorts, Words);
  }
  static void store_shorts(void* to, Words words) {
    const auto shorts = __builtin_convertvector(words, Shorts);
    std::memcpy(to, &shorts, sizeof shorts);
  }
  static void stream(void* to, Values value) { std::memcpy(to, &value, sizeof value); }
  static Values multiply_add(Values sum, Values x, Values y) {
    sum += x * y;
    keep_in_register(sum);
    return sum;
  }
  static auto multiply_add_doubles(auto sum, auto x, auto y) { return sum + x * y; }
  static Words load_bytes(const void* from) {
    int8_t bytes __attribute__((vector_size(kLanes)));
    std::memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, Words);
  }
  static void fence() {}
#if defined(__x86_64__)
  static void keep_in_register(auto& value) { asm volatile("" : "+x"(value)); }
#else
  static void keep_in_register(auto& value) { asm volatile("" : "+w"(value)); }
#endif
};

}  // namespace

constinit const KernelSet kPortableKernels = simd::make_kernel_set<Portable>();

}  // namespace opgauge::cpu
