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
  using Floats = float __attribute__((vector_size(64)));
  using Words = uint32_t __attribute__((vector_size(64)));

  static __m256i read(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  static void write(void* to, __m256i bits) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), bits);
  }
  static __m256i to_float16(Floats value) {
    return _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
  }

  static Floats load_float16(const void* from) { return _mm512_cvtph_ps(read(from)); }
  static void store_float16(void* to, Floats value) { write(to, to_float16(value)); }
  static Floats narrow_float16(Floats low, Floats high) {
    return reinterpret_cast<Floats>(
        __builtin_shufflevector(to_float16(low), to_float16(high), 0, 1, 2, 3, 4, 5, 6, 7));
  }
  static Words load_shorts(const void* from) {
    return reinterpret_cast<Words>(_mm512_cvtepu16_epi32(read(from)));
  }
  static void store_shorts(void* to, Words words) {
    write(to, _mm512_cvtepi32_epi16(reinterpret_cast<__m512i>(words)));
  }
  static void stream(void* to, Floats value) { _mm512_stream_ps(static_cast<float*>(to), value); }
  static Floats multiply_add(Floats sum, Floats x, Floats y) {
#if defined(__AVX512F__)
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
#else
    sum += x * y;
#endif
    return sum;
  }
  static void fence() { _mm_sfence(); }
  static void keep_in_register([[maybe_unused]] Floats& value) {
#if defined(__AVX512F__)  // The tests also build this file for CPUs without such registers.
    asm volatile("" : "+v"(value));
#endif
  }
};

}  // namespace opgauge::cpu
