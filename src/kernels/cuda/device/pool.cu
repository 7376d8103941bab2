#include "pool_scan.cuh"

// Pooling as a matrix of outputs (M) by taps (N). A block takes BLOCK_M outputs. It has WARPS_M by
// WARPS_N warps of LANES_M by LANES_N threads, each with a tile of THREAD_M by THREAD_N.

using Output = OUTPUT;
using OutputIndex = OUTPUT_INDEX;
constexpr int kThreadsM = WARPS_M * LANES_M;
constexpr int kThreadsN = WARPS_N * LANES_N;
constexpr int kRepeats = BLOCK_M / (kThreadsM * THREAD_M);

// Neighbouring lanes go the way that the input runs in memory.
constexpr int kLaneStepM = CHANNELS_LAST ? 1 : LANES_N;
constexpr int kLaneStepN = CHANNELS_LAST ? LANES_M : 1;

inline void start(const Site& site, Tally* tallies) {
#pragma unroll
  for (int i = 0; i < THREAD_M; ++i) {
    tallies[i] = {identity(), place_of(kD.first_place(site.d), kH.first_place(site.h),
                                       kW.first_place(site.w_of(i)))};
  }
}

/// Leaves the whole window's tally with the thread whose `turn` is 0.
inline void merge_sharers(int thread_m, int turn, Tally* tallies) {
#pragma unroll
  for (int lanes = 1; lanes < LANES_N; lanes *= 2) {
#pragma unroll
    for (int i = 0; i < THREAD_M; ++i) tallies[i].merge_lane(lanes * kLaneStepN);
  }
  if (WARPS_N == 1) return;
  constexpr int kPlaces = WARPS_N * THREAD_M * kThreadsM * sizeof(Compute);
  const auto slot = [&](int warp, int i) { return (warp * THREAD_M + i) * kThreadsM + thread_m; };
  if (turn % LANES_N == 0) {
#pragma unroll
    for (int i = 0; i < THREAD_M; ++i) {
      const int at = slot(turn / LANES_N, i);
      write_shared(at * sizeof(Compute), tallies[i].value);
      if (kHasIndex) write_shared(kPlaces + at * sizeof(Index), tallies[i].place);
    }
  }
  barrier();
#pragma unroll 2
  for (int warp = 1; warp < WARPS_N && turn == 0; ++warp) {
#pragma unroll
    for (int i = 0; i < THREAD_M; ++i) {
      const int at = slot(warp, i);
      tallies[i].merge({read_shared<Compute>(at * sizeof(Compute)),
                        kHasIndex ? read_shared<Index>(kPlaces + at * sizeof(Index)) : 0});
    }
  }
  if (kRepeats > 1) barrier();
}

inline Pack<Output, THREAD_M> values_of(const Site& site, const Tally* tallies) {
  Compute values[THREAD_M];
#pragma unroll
  for (int i = 0; i < THREAD_M; ++i) {
    values[i] = tallies[i].value;
    if (REDUCE != kAvg) continue;
    values[i] *= 1 / (static_cast<Compute>(kD.counted_taps(site.d, COUNTS_PADDING)) *
                      kH.counted_taps(site.h, COUNTS_PADDING) *
                      kW.counted_taps(site.w_of(i), COUNTS_PADDING));
  }
  return narrow<Output, THREAD_M>(values);
}

inline Pack<OutputIndex, THREAD_M> indices_of(const Site& site, const Tally* tallies) {
  Pack<OutputIndex, THREAD_M> indices;
#pragma unroll
  for (int i = 0; i < THREAD_M; ++i) {
    const Index place = tallies[i].place;
    indices.at[i] = INDEX_BASE == kPlaneIndex ? place : site.plane_of(i) + place * kPitch;
  }
  return indices;
}

KERNEL(THREADS, 1)
opgauge_pool(const Input* x, Output* y,
#if INDEX_BASE
             OutputIndex* index,
#endif
             void* /*scratch*/) {
#if !INDEX_BASE
  OutputIndex* index = nullptr;
#endif
  if (is_spare_block()) return;
  const int lane = thread_index() % 32;
  const int warp = thread_index() / 32;
  const int thread_m = warp / WARPS_N * LANES_M + lane / kLaneStepM % LANES_M;
  const int turn = warp % WARPS_N * LANES_N + lane / kLaneStepN % LANES_N;
  const auto output_of = [&](int repeat) {
    return block_index() * BLOCK_M + (repeat * kThreadsM + thread_m) * THREAD_M;
  };

  // Past the end the last outputs are worked out again, since every thread must reach the merge.
  constexpr bool kIsRagged = OUTPUTS % BLOCK_M != 0;
  Site sites[kRepeats];
  Tally tallies[kRepeats][THREAD_M];
#pragma unroll
  for (int i = 0; i < kRepeats; ++i) {
    sites[i] = Site::of(kIsRagged ? lesser<Index>(output_of(i), OUTPUTS - THREAD_M) : output_of(i));
    start(sites[i], tallies[i]);
#if LINE_WIDTH > 0
    scan_lines<LINE_WIDTH>(x, sites[i], tallies[i]);
#else
    scan_taps<kThreadsN>(x, sites[i], turn, tallies[i]);
#endif
  }
#pragma unroll
  for (int i = 0; i < kRepeats; ++i) merge_sharers(thread_m, turn, tallies[i]);
#pragma unroll
  for (int i = 0; i < kRepeats; ++i) {
    if (turn != 0 || (kIsRagged && output_of(i) >= OUTPUTS)) continue;
    store(y + output_of(i), values_of(sites[i], tallies[i]));
    if (kHasIndex) store(index + output_of(i), indices_of(sites[i], tallies[i]));
  }
}
