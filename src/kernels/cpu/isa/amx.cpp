#include "kernels/cpu/isa/avx512.h"
#include "kernels/cpu/simd/pairs.h"
#include "kernels/cpu/simd/strip.h"

// Two by two tiles of sums in registers 0 to 3, from two tiles of a (4, 5) and two of b (6, 7).

namespace opgauge::cpu {
namespace {

struct Amx : Avx512Base<Amx> {};

constexpr int64_t kSide = 16;  // A tile register holds 16 rows of 16 words.
constexpr int64_t kBlock = 2 * kSide;
constexpr int64_t kWordSize = 4;

struct alignas(64) TileConfiguration {
  uint8_t palette = 1;
  uint8_t start_row = 0;
  uint8_t reserved[14]{};
  uint16_t bytes_per_row[16]{64, 64, 64, 64, 64, 64, 64, 64};
  uint8_t rows[16]{16, 16, 16, 16, 16, 16, 16, 16};
};
static_assert(sizeof(TileConfiguration) == 64);

// A constant, because GCC 12 would drop stores to all but the first 8 bytes of a variable.
constexpr TileConfiguration kConfiguration;

void begin() { _tile_loadconfig(&kConfiguration); }
void end() { _tile_release(); }

template <bool Tall>
void multiply_block(const Strip& strip, const float* b, float* sums) {
  const auto* a = static_cast<const float*>(strip.a);
  const int64_t a_stride = strip.lda * kWordSize;
  constexpr int64_t kStride = kBlock * kWordSize;
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
  for (int64_t pair = 0; pair < strip.depth; pair += kSide) {
    // b passes through once per strip: the streaming load leaves L1 to a.
    _tile_loadd(4, a + pair, a_stride);
    _tile_stream_loadd(6, b + pair * kBlock, kStride);
    _tile_dpbf16ps(0, 4, 6);
    _tile_stream_loadd(7, b + pair * kBlock + kSide, kStride);
    _tile_dpbf16ps(1, 4, 7);
    if constexpr (Tall) {
      _tile_loadd(5, a + kSide * strip.lda + pair, a_stride);
      _tile_dpbf16ps(2, 5, 6);
      _tile_dpbf16ps(3, 5, 7);
    }
  }
  _tile_stored(0, sums, kStride);
  _tile_stored(1, sums + kSide, kStride);
  if constexpr (Tall) {
    _tile_stored(2, sums + kSide * kBlock, kStride);
    _tile_stored(3, sums + kSide * kBlock + kSide, kStride);
  }
}

[[gnu::flatten]] void multiply(const Strip& strip, int64_t rows) {
  alignas(64) float sums[kBlock * kBlock];
  const auto* b = static_cast<const float*>(strip.b);
  for (int64_t first = 0; first < strip.columns; first += kBlock, b += strip.b_tile_stride) {
    rows > kSide ? multiply_block<true>(strip, b, sums) : multiply_block<false>(strip, b, sums);
    simd::write_from_memory<Amx>(strip, sums, rows, kBlock, first);
  }
}

void probe(int64_t steps) {
  begin();
  for (; steps > 0; --steps) {
    _tile_dpbf16ps(0, 4, 6);
    _tile_dpbf16ps(1, 4, 7);
    _tile_dpbf16ps(2, 5, 6);
    _tile_dpbf16ps(3, 5, 7);
  }
  end();
}

}  // namespace

constinit const PairKernels kAmxPairKernels{
    .rows = kBlock,
    .columns = kBlock,
    .pair_step = kSide,
    .speedup = 16,
    .multiply = multiply,
    .interleave = simd::interleave<Amx, BFloat16>,
    .begin = begin,
    .end = end,
    .probe = probe,
    .flops_per_probe_step = 2 * kBlock * kBlock * 2 * kSide,
};

}  // namespace opgauge::cpu
