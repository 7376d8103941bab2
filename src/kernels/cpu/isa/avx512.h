#pragma once

#include <immintrin.h>

#include "device/isa.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu {

/// `Target` derives from this, so that each file has an instance of its own.
template <typename Target>
struct Avx512Base {
  static constexpr Isa kIsa = Isa::kAvx512;
  static constexpr int kLanes = 16;
  static constexpr int kRegisters = 32;
  using Scalar = float;
  using Values = float __attribute__((vector_size(64)));
  using Words = uint32_t __attribute__((vector_size(64)));

  static __m256i read(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  static void write(void* to, __m256i bits) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), bits);
  }
  static __m256i to_float16(Values value) {
    return _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
  }

  static Values load_float16(const void* from) { return _mm512_cvtph_ps(read(from)); }
  static void store_float16(void* to, Values value) { write(to, to_float16(value)); }
  static Values narrow_float16(Values low, Values high) {
    return reinterpret_cast<Values>(
        __builtin_shufflevector(to_float16(low), to_float16(high), 0, 1, 2, 3, 4, 5, 6, 7));
  }
  static Words load_shorts(const void* from) {
    return reinterpret_cast<Words>(_mm512_cvtepu16_epi32(read(from)));
  }
  static void store_shorts(void* to, Words words) {
    write(to, _mm512_cvtepi32_epi16(reinterpret_cast<__m512i>(words)));
  }
  static void stream(void* to, Values value) { _mm512_stream_ps(static_cast<float*>(to), value); }
  static Values multiply_add(Values sum, Values x, Values y) {
#if defined(__AVX512F__)
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
#else
    sum += x * y;
#endif
    return sum;
  }
  static auto multiply_add_doubles(auto sum, auto x, auto y) {
#if defined(__AVX512F__)
    asm volatile("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
#else
    sum += x * y;
#endif
    return sum;
  }
  static Words multiply_shorts(Words x, Words y) {
    return reinterpret_cast<Words>(
        _mm512_madd_epi16(reinterpret_cast<__m512i>(x), reinterpret_cast<__m512i>(y)));
  }
  static Words load_bytes(const void* from) {
    __m128i bytes;
    std::memcpy(&bytes, from, sizeof bytes);
    return reinterpret_cast<Words>(_mm512_cvtepi8_epi32(bytes));
  }
  static Values larger(Values x, Values y) { return _mm512_max_ps(x, y); }
  static Values smaller(Values x, Values y) { return _mm512_min_ps(x, y); }
  static Words either_is_nan(Values x, Values y) {
    return reinterpret_cast<Words>(_mm512_movm_epi32(_mm512_cmp_ps_mask(x, y, _CMP_UNORD_Q)));
  }
  static void fence() { _mm_sfence(); }
  static void keep_in_register([[maybe_unused]] auto& value) {
#if defined(__AVX512F__)  // The tests also build this file for CPUs without such registers.
    asm volatile("" : "+v"(value));
#endif
  }
};

}  // namespace opgauge::cpu
