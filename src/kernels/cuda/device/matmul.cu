#include "matmul_tiles.cuh"
#include "tile_schedule.h"
#if TENSOR_CORES
#include "matmul_mma.cuh"
#else
#include "matmul_fma.cuh"
#endif

// c = a · b + bias. A block works out tiles of BLOCK_M by BLOCK_N, in steps of BLOCK_K that pass
// through STAGES stages of shared memory.

using Order = opgauge::cuda::TileOrder<Index>;
constexpr Order kOrder{TILE_ORDER};
constexpr opgauge::cuda::Partition<Index> kPartition{PARTITION};
constexpr int kSlices = BLOCK_K / Slice::kDepth;
static_assert(kSlices % 2 == 0);

// Beside the largest tiles of sums there is no room for both narrow copies and a second slice.
constexpr bool kReadsAhead = kSums <= 64 || (A_WIDTH == kChunk && B_WIDTH == kChunk);

/// The copies of a run of steps, which are some stages ahead of the arithmetic.
struct Feed {
  OperandA a;
  OperandB b;
  Index left;  ///< Elements along K.

  template <int Parts>
  void copy(int stage, int part) {
    const int depth = static_cast<int>(lesser<Index>(left, BLOCK_K));
    a.copy<Parts>(stage, depth, part);
    b.copy<Parts>(stage, depth, part);
    if (part < Parts - 1) return;
    commit_copies();
    a.advance();
    b.advance();
    left -= BLOCK_K;
  }
};

/// While one slice is multiplied the next is read, and a part of a later step is copied into the
/// stage that the last barrier freed. Past the last step the copies bring zeros that nothing uses.
inline void accumulate(Feed feed, Index steps, float* sums) {
#pragma unroll 1
  for (int stage = 0; stage < STAGES - 1; ++stage) feed.copy<1>(stage * kStageBytes, 0);
  wait_for_copies<STAGES - 2>();
  barrier();

  int reading = 0;
  int writing = (STAGES - 1) * kStageBytes;
  Slice slices[2];
  slices[0].read(reading, 0);
#pragma unroll 1
  for (Index step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < kSlices; ++i) {
      const auto work = [&] {
        slices[i % 2].multiply(sums);
        if (i < kSlices - 1) feed.copy<kSlices - 1>(writing, i);
      };
      if (!kReadsAhead) work();
      if (i == kSlices - 1) {
        wait_for_copies<STAGES - 2>();
        barrier();
        writing = reading;
        reading = reading == (STAGES - 1) * kStageBytes ? 0 : reading + kStageBytes;
      }
      slices[(i + 1) % 2].read(reading, (i + 1) % kSlices);
      if (kReadsAhead) work();
    }
  }
  wait_for_copies<0>();
  barrier();
}

/// For a tile that several blocks share. Each leaves its sums in the scratch memory, and the last
/// to do so adds them all up in the order of K; only for that one is this true. So nobody waits,
/// and the result does not depend on who came last.
inline bool gather(Index tile, float* scratch, float* sums) {
  constexpr int kRun = lesser(kSums, 4);
  using Run = Word<kRun * sizeof(float)>;
  const int thread = pinned(thread_index());
  const auto part_of = [&](Index block) {
    return reinterpret_cast<Run*>(scratch + int64{kPartition.slot(block, tile)} * kSums * THREADS) +
           thread;
  };
  const Index first = kPartition.owner(tile * kPartition.steps);
  const Index last = kPartition.owner((tile + 1) * kPartition.steps - 1);

#pragma unroll
  for (int i = 0; i < kSums / kRun; ++i) {
    store_global(part_of(block_index()) + i * THREADS,
                 bits_as<Run>(narrow<float, kRun>(sums + i * kRun)));
  }
  barrier();
  auto* counters =
      reinterpret_cast<unsigned*>(scratch + int64{kPartition.slots()} * kSums * THREADS);
  if (!barrier_or(thread_index() == 0 && arrive(counters + tile, last - first))) return false;

#pragma unroll
  for (int i = 0; i < kSums; ++i) sums[i] = 0;
  // The loops are cut so that 64 values are on their way, since more would not fit the registers.
  constexpr int kAtOnce = lesser(kSums, 64);
  constexpr int kUnrolled = lesser(64 / kAtOnce, 8);
#pragma unroll
  for (int start = 0; start < kSums; start += kAtOnce) {
#pragma unroll kUnrolled
    for (Index block = first; block <= last; ++block) {
#pragma unroll
      for (int i = start; i < start + kAtOnce; i += kRun) {
        const auto run =
            bits_as<Pack<float, kRun>>(load_coherent(part_of(block) + i / kRun * THREADS));
#pragma unroll
        for (int j = 0; j < kRun; ++j) sums[i + j] += run.at[j];
      }
    }
  }
  return true;
}

/// By way of shared memory, so that rows are written in whole vectors.
inline void finish(const Order::Tile& tile, const Element* bias, Element* c, float* sums) {
  const int64 top = int64{tile.row} * BLOCK_M;
  const int64 left = int64{tile.column} * BLOCK_N;
  const Place room{static_cast<int>(lesser<int64>(SIZE_M - top, BLOCK_M)),
                   static_cast<int>(lesser<int64>(SIZE_N - left, BLOCK_N))};
  const Place own{warp_corner().row + Slice::first_sum().row,
                  pinned(warp_corner().column + Slice::first_sum().column) & (BLOCK_N - 1)};
  if (HAS_BIAS) {
#pragma unroll
    for (int i = 0; i < kSums; ++i) {
      const int column = own.column + Slice::sum_step(i).column;
      const int real = SIZE_N % BLOCK_N == 0 ? column : lesser(column, room.column - 1);
      sums[i] += widen(load<1>(bias + left + real).at[0]);
    }
  }
  const int first = pinned(Result::in_shared(own));
#pragma unroll
  for (int i = 0; i < kSums; i += Slice::kRun) {
    write_shared(Result::moved(first, Slice::sum_step(i)), narrow<Element, Slice::kRun>(sums + i));
  }
  barrier();
  store_result(c + (int64{tile.item} * SIZE_M + top) * SIZE_N + left, room);
}

KERNEL(THREADS, 1)
opgauge_matmul(const Element* a, const Element* b,
#if HAS_BIAS
               const Element* bias,
#endif
               Element* c, float* scratch) {
#if !HAS_BIAS
  const Element* bias = nullptr;
#endif
  if (is_spare_block()) return;
  constexpr bool kShares = kPartition.sharers > 0;
  Index at = kPartition.first_step(block_index());
  const Index end = kPartition.first_step(block_index() + 1);
  while (true) {
    const Index index = kShares ? at / kPartition.steps : block_index();
    const Index first = kShares ? at % kPartition.steps : 0;
    const Index steps = kShares ? lesser(kPartition.steps - first, end - at) : kPartition.steps;
    const Order::Tile tile = kOrder.at(index);
    const Index k = first * BLOCK_K;
    float sums[kSums] = {};
    accumulate({OperandA(a, tile.item, int64{tile.row} * BLOCK_M, k),
                OperandB(b, tile.item, int64{tile.column} * BLOCK_N, k),
                lesser<Index>(SIZE_K - k, steps * BLOCK_K)},
               steps, sums);
    if (steps == kPartition.steps || gather(index, scratch, sums)) finish(tile, bias, c, sums);
    at += steps;
    if (!kPartition.crosses_tiles() || at == end) return;
    barrier();
  }
}
