#include <immintrin.h>

#include "kernels/cpu/simd/make_kernel_set.h"

namespace opgauge::cpu {
namespace {

struct Avx2 {
  static constexpr Isa kIsa = Isa::kAvx2;
  static constexpr int kLanes = 8;
  static constexpr int kRegisters = 16;
  using Scalar = float;
  using Values = float __attribute__((vector_size(32)));
  using Words = uint32_t __attribute__((vector_size(32)));

  static __m128i read(const void* from) {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }
  static void write(void* to, __m128i bits) { _mm_storeu_si128(static_cast<__m128i*>(to), bits); }
  static __m128i to_float16(Values value) {
    return _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
  }

  static Values load_float16(const void* from) { return _mm256_cvtph_ps(read(from)); }
  static void store_float16(void* to, Values value) { write(to, to_float16(value)); }
  static Values narrow_float16(Values low, Values high) {
    return _mm256_castsi256_ps(_mm256_set_m128i(to_float16(high), to_float16(low)));
  }
  static Words load_shorts(const void* from) {
    return reinterpret_cast<Words>(_mm256_cvtepu16_epi32(read(from)));
  }
  static void store_shorts(void* to, Words words) {
    const auto bits = reinterpret_cast<__m256i>(words);
    write(to, _mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
  }
  static void stream(void* to, Values value) { _mm256_stream_ps(static_cast<float*>(to), value); }
  static Values multiply_add(Values sum, Values x, Values y) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(x), "x"(y));
    return sum;
  }
  static auto multiply_add_doubles(auto sum, auto x, auto y) {
    asm volatile("vfmadd231pd %2, %1, %0" : "+x"(sum) : "x"(x), "x"(y));
    return sum;
  }
  static Words multiply_shorts(Words x, Words y) {
    return reinterpret_cast<Words>(
        _mm256_madd_epi16(reinterpret_cast<__m256i>(x), reinterpret_cast<__m256i>(y)));
  }
  static Words load_bytes(const void* from) {
    return reinterpret_cast<Words>(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
  }
  static Values larger(Values x, Values y) { return _mm256_max_ps(x, y); }
  static Values smaller(Values x, Values y) { return _mm256_min_ps(x, y); }
  static Words either_is_nan(Values x, Values y) {
    return reinterpret_cast<Words>(_mm256_cmp_ps(x, y, _CMP_UNORD_Q));
  }
  static void fence() { _mm_sfence(); }
  static void keep_in_register(auto& value) { asm volatile("" : "+x"(value)); }
};

}  // namespace

constinit const KernelSet kAvx2Kernels = simd::make_kernel_set<Avx2>();

}  // namespace opgauge::cpu
