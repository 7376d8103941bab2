#pragma once

// Plain C++ in place of the intrinsics that isa/avx512*.cpp and isa/amx.cpp use, written from
// Intel's descriptions. Where the hardware would fault, these abort.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "tensor/half.h"

using __m128i = long long __attribute__((vector_size(16)));
using __m256i = long long __attribute__((vector_size(32)));
using __m512i = long long __attribute__((vector_size(64)));
using __m512 = float __attribute__((vector_size(64)));
using __m512bh = uint16_t __attribute__((vector_size(64)));

inline constexpr int _MM_FROUND_TO_NEAREST_INT = 0;
inline constexpr int _CMP_UNORD_Q = 3;

namespace emulation {

using Shorts = uint16_t __attribute__((vector_size(32)));
using Words = uint32_t __attribute__((vector_size(64)));

inline void require(bool condition) {
  if (!condition) std::abort();
}

inline float widen(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

struct Tiles {
  std::array<uint8_t, 64> configuration{};
  std::array<std::array<std::array<uint16_t, 32>, 16>, 8> data{};

  int rows(int tile) const {
    require(configuration[0] == 1 && configuration[48 + tile] > 0);
    return configuration[48 + tile];
  }
  int bytes(int tile) const { return configuration[16 + 2 * tile]; }
};

inline thread_local Tiles tiles;

}  // namespace emulation

inline __m256i _mm256_loadu_si256(const __m256i* from) {
  __m256i bits;
  std::memcpy(&bits, static_cast<const void*>(from), sizeof bits);
  return bits;
}

inline void _mm256_storeu_si256(void* to, __m256i bits) { std::memcpy(to, &bits, sizeof bits); }

inline __m256i _mm512_cvtps_ph(__m512 value, int /*rounding*/) {
  emulation::Shorts shorts{};
  for (int i = 0; i < 16; ++i) shorts[i] = opgauge::Float16(value[i]).bits;
  return reinterpret_cast<__m256i>(shorts);
}

inline __m512 _mm512_cvtph_ps(__m256i bits) {
  const auto halves = std::bit_cast<std::array<opgauge::Float16, 16>>(bits);
  __m512 value{};
  for (int i = 0; i < 16; ++i) value[i] = static_cast<float>(halves[i]);
  return value;
}

inline __m512i _mm512_cvtepu16_epi32(__m256i bits) {
  return reinterpret_cast<__m512i>(
      __builtin_convertvector(reinterpret_cast<emulation::Shorts>(bits), emulation::Words));
}

inline __m256i _mm512_cvtepi32_epi16(__m512i bits) {
  return reinterpret_cast<__m256i>(
      __builtin_convertvector(reinterpret_cast<emulation::Words>(bits), emulation::Shorts));
}

inline __m512i _mm512_cvtepi8_epi32(__m128i bits) {
  std::array<int32_t, 16> words{};
  std::ranges::copy(std::bit_cast<std::array<int8_t, 16>>(bits), words.begin());
  return std::bit_cast<__m512i>(words);
}

inline __m512i _mm512_madd_epi16(__m512i x, __m512i y) {
  const auto xs = std::bit_cast<std::array<int16_t, 32>>(x);
  const auto ys = std::bit_cast<std::array<int16_t, 32>>(y);
  emulation::Words sums{};
  for (int i = 0; i < 32; ++i) sums[i / 2] += xs[i] * ys[i];
  return reinterpret_cast<__m512i>(sums);
}

inline __m512 _mm512_max_ps(__m512 x, __m512 y) { return x > y ? x : y; }
inline __m512 _mm512_min_ps(__m512 x, __m512 y) { return x < y ? x : y; }

inline uint16_t _mm512_cmp_ps_mask(__m512 x, __m512 y, int predicate) {
  emulation::require(predicate == _CMP_UNORD_Q);
  uint16_t mask = 0;
  for (int i = 0; i < 16; ++i) mask |= __builtin_isunordered(x[i], y[i]) << i;
  return mask;
}

inline __m512i _mm512_movm_epi32(uint16_t mask) {
  emulation::Words lanes{};
  for (int i = 0; i < 16; ++i) lanes[i] = 0U - ((mask >> i) & 1U);
  return reinterpret_cast<__m512i>(lanes);
}

inline void _mm512_stream_ps(float* to, __m512 value) {
  emulation::require(reinterpret_cast<uintptr_t>(to) % 64 == 0);
  std::memcpy(to, &value, sizeof value);
}

inline void _mm_sfence() {}

inline __m512 _mm512_dpbf16_ps(__m512 sum, __m512bh x, __m512bh y) {
  for (int i = 31; i >= 0; --i) sum[i / 2] += emulation::widen(x[i]) * emulation::widen(y[i]);
  return sum;
}

inline void _tile_release() { emulation::tiles = {}; }

inline void _tile_loadconfig(const void* configuration) {
  _tile_release();
  std::memcpy(emulation::tiles.configuration.data(), configuration, 64);
}

inline void _tile_zero(int tile) {
  emulation::tiles.rows(tile);
  emulation::tiles.data[tile] = {};
}

inline void _tile_loadd(int tile, const void* from, int64_t stride) {
  auto& tiles = emulation::tiles;
  for (int row = 0; row < tiles.rows(tile); ++row) {
    std::memcpy(&tiles.data[tile][row], static_cast<const char*>(from) + row * stride,
                tiles.bytes(tile));
  }
}

inline void _tile_stream_loadd(int tile, const void* from, int64_t stride) {
  _tile_loadd(tile, from, stride);
}

inline void _tile_stored(int tile, void* to, int64_t stride) {
  auto& tiles = emulation::tiles;
  for (int row = 0; row < tiles.rows(tile); ++row) {
    std::memcpy(static_cast<char*>(to) + row * stride, &tiles.data[tile][row], tiles.bytes(tile));
  }
}

inline void _tile_dpbf16ps(int sum, int a, int b) {
  auto& tiles = emulation::tiles;
  emulation::require(tiles.rows(sum) == tiles.rows(a) && tiles.bytes(a) == 4 * tiles.rows(b) &&
                     tiles.bytes(sum) == tiles.bytes(b));
  for (int row = 0; row < tiles.rows(sum); ++row) {
    auto sums = std::bit_cast<__m512>(tiles.data[sum][row]);
    for (int pair = 0; pair < tiles.rows(b); ++pair) {
      __m512bh repeated{};
      for (int i = 0; i < 32; ++i) repeated[i] = tiles.data[a][row][2 * pair + i % 2];
      sums = _mm512_dpbf16_ps(sums, repeated, std::bit_cast<__m512bh>(tiles.data[b][pair]));
    }
    std::memcpy(&tiles.data[sum][row], &sums, sizeof sums);
  }
}
