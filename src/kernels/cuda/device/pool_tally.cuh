#pragma once

#include "numbers.cuh"

// The reduction of one window. Macros: COMPUTE, a type; REDUCE; PROPAGATES_NAN; INDEX_BASE.

enum Reduce { kMax, kMin, kAvg, kSum };
enum IndexBase { kNoIndex, kPlaneIndex, kTensorIndex };

using Compute = COMPUTE;
constexpr bool kSelects = REDUCE == kMax || REDUCE == kMin;
constexpr bool kHasIndex = INDEX_BASE != kNoIndex;

/// What padding counts as. It changes no tally.
inline Compute identity() {
  const float infinity = bits_as<float>(0x7f800000);
  return REDUCE == kMax ? -infinity : REDUCE == kMin ? infinity : 0;
}

inline bool beats(Compute x, Compute y) { return REDUCE == kMax ? x > y : x < y; }
inline bool is_winning_nan(Compute x) { return PROPAGATES_NAN && x != x; }

template <typename T>
inline T from_lane(const T& value, int lanes) {
  auto words = bits_as<Pack<unsigned, sizeof(T) / 4>>(value);
#pragma unroll
  for (unsigned& word : words.at) word = shuffle_xor(word, lanes);
  return bits_as<T>(words);
}

/// Of equal values the first wins, but of NaNs the last.
struct Tally {
  Compute value;
  Index place;  ///< In the plane. It starts at the window's first tap inside the input.

  /// For a tap after all that were taken before.
  void take(Compute tap, Index tap_place) {
    if (!kSelects) {
      value += tap;
    } else if (!kHasIndex && sizeof(Compute) == 4) {
      value = PROPAGATES_NAN   ? extreme_or_nan < REDUCE == kMax > (value, tap)
              : REDUCE == kMax ? fmaxf(value, tap)
                               : fminf(value, tap);
    } else {
      replace_if(beats(tap, value) || is_winning_nan(tap), {tap, tap_place});
    }
  }

  /// For the tally of any other taps.
  void merge(const Tally& other) {
    if (!kHasIndex) return take(other.value, 0);
    const bool wins =
        is_winning_nan(other.value)
            ? !is_winning_nan(value) || other.place > place
            : beats(other.value, value) || (other.value == value && other.place < place);
    replace_if(wins, other);
  }

  void merge_lane(int lanes) {
    merge({from_lane(value, lanes), kHasIndex ? from_lane(place, lanes) : 0});
  }

  void replace_if(bool wins, const Tally& other) {
    value = wins ? other.value : value;
    place = wins ? other.place : place;
  }
};
