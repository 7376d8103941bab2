#include <immintrin.h>

#include "kernels/cpu/simd/make_kernel_set.h"

namespace opgauge::cpu {
namespace {

struct Avx2 {
  static constexpr Isa kIsa = Isa::kAvx2;
  static constexpr int kLanes = 8;
  static constexpr int kRegisters = 16;
  using Floats = float __attribute__((vector_size(32)));
  using Words = uint32_t __attribute__((vector_size(32)));

  static __m128i read(const void* from) {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }
  static void write(void* to, __m128i bits) { _mm_storeu_si128(static_cast<__m128i*>(to), bits); }
  static __m128i to_float16(Floats value) {
    return _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
  }

  static Floats load_float16(const void* from) { return _mm256_cvtph_ps(read(from)); }
  static void store_float16(void* to, Floats value) { write(to, to_float16(value)); }
  static Floats narrow_float16(Floats low, Floats high) {
    return _mm256_castsi256_ps(_mm256_set_m128i(to_float16(high), to_float16(low)));
  }
  static Words load_shorts(const void* from) {
    return reinterpret_cast<Words>(_mm256_cvtepu16_epi32(read(from)));
  }
  static void store_shorts(void* to, Words words) {
    const auto bits = reinterpret_cast<__m256i>(words);
    write(to, _mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
  }
  static void stream(void* to, Floats value) { _mm256_stream_ps(static_cast<float*>(to), value); }
  static Floats multiply_add(Floats sum, Floats x, Floats y) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(x), "x"(y));
    return sum;
  }
  static void fence() { _mm_sfence(); }
  static void keep_in_register(Floats& value) { asm volatile("" : "+x"(value)); }
};

}  // namespace

constinit const KernelSet kAvx2Kernels = simd::make_kernel_set<Avx2>();

}  // namespace opgauge::cpu
