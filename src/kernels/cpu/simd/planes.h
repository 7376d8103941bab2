#pragma once

#include <algorithm>

#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/reduction.h"

namespace opgauge::cpu::simd {

/// to[x] = at(x) over `width`, which is at least a vector. The last vector goes back over the one
/// before, and is computed first, since `at` may read `to`.
template <typename V, int Vectors, typename At>
OPGAUGE_INLINE void fill_row(float* to, int64_t width, bool bypass_cache, Pace pace, const At& at) {
  const int64_t last = width - V::kLanes;
  const auto last_values = at(last);
  int64_t x = 0;
  for (; Vectors > 1 && x + (Vectors - 1) * V::kLanes < last; x += Vectors * V::kLanes) {
    if (Vectors >= 4) pace.after(Vectors);
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < Vectors * V::kLanes; i += V::kLanes)
      store_result<V>(to + x + i, at(x + i), bypass_cache);
  }
  pace.after((width - (Vectors >= 4 ? x : 0) + V::kLanes - 1) / V::kLanes);
  _Pragma("GCC unroll 1") for (; x < last; x += V::kLanes)
      store_result<V>(to + x, at(x), bypass_cache);
  store_result<V>(to + last, last_values, bypass_cache);
}

/// With `Adds`, what the line holds is one more row.
template <typename V, int Vectors, int Rows, bool Adds, typename Reduce>
OPGAUGE_INLINE void reduce_rows(const PlaneRows& p, const WindowRow* rows, float* line,
                                Reduce& reduce) {
  const float* in[Rows];
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < Rows; ++i) in[i] = p.in + rows[i].offset;
  fill_row<V, Vectors>(line, p.width, false, {p.pace.ahead, p.pace.bytes * Rows}, [&](int64_t x) {
    typename V::Values best = Adds ? load<V>(line + x) : Reduce::identity();
    typename V::Values previous{};
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < Rows; ++i) {
      const auto value = load<V>(in[i] + x);
      best = i == 0 && !Adds ? Reduce::first(value) : Reduce::combine(best, value);
      reduce.watch(value, previous, i, Rows);
    }
    return best;
  });
}

/// A few rows at a time, unrolled: a loop over two or three would be mostly overhead.
template <typename V, int Vectors, typename Reduce>
OPGAUGE_INLINE void reduce_all_rows(const PlaneRows& p, std::span<const WindowRow> rows,
                                    float* line, Reduce& reduce) {
  const size_t first = rows.size() < 5 ? rows.size() : (rows.size() - 2) % 3 + 2;
  if (first == 4) {
    reduce_rows<V, Vectors, 4, false>(p, rows.data(), line, reduce);
  } else if (first == 3) {
    reduce_rows<V, Vectors, 3, false>(p, rows.data(), line, reduce);
  } else if (first == 2) {
    reduce_rows<V, Vectors, 2, false>(p, rows.data(), line, reduce);
  } else {
    reduce_rows<V, Vectors, 1, false>(p, rows.data(), line, reduce);
  }
  for (size_t i = first; i < rows.size(); i += 3)
    reduce_rows<V, Vectors, 3, true>(p, &rows[i], line, reduce);
}

/// Reduces the window at every place, and only then keeps those that the stride reaches. A `Window`
/// of 0 takes the size and dilation that are given at run time.
template <typename V, WindowOp Op, int Vectors, int Window, int Stride>
[[gnu::noinline, gnu::flatten]] void reduce_line(const PlaneRows& p, const float* line, float scale,
                                                 float* out) {
  using Reduce = Reduction<V, Op, false>;
  const int64_t window = Window > 0 ? Window : p.window;
  const int64_t dilation = Window > 0 ? 1 : p.dilation;
  const float* column_scales = p.column_scales;
  fill_row<V, Vectors>(out, p.out_width, p.bypass_cache, {}, [&](int64_t x) {
    const float* in = line + Stride * x;
    auto low = load<V>(in);
    auto high = load<V>(in + (Stride - 1) * V::kLanes);
    for (int64_t tap = 1; tap < window; ++tap) {
      low = Reduce::combine(load<V>(in + tap * dilation), low);
      if constexpr (Stride == 2)
        high = Reduce::combine(load<V>(in + tap * dilation + V::kLanes), high);
    }
    if constexpr (Stride == 2) low = even_lanes<V>(low, high);
    return Reduce::kSums ? low * (load<V>(column_scales + x) * scale) : low;
  });
}

template <typename V, WindowOp Op, int Vectors>
OPGAUGE_INLINE auto line_reducer_for(const PlaneRows& p) {
  const int64_t window = p.dilation == 1 ? p.window : 0;
  if (p.stride == 1)
    return window == 3 ? reduce_line<V, Op, Vectors, 3, 1> : reduce_line<V, Op, Vectors, 0, 1>;
  if (window == 2) return reduce_line<V, Op, Vectors, 2, 2>;
  return window == 3 ? reduce_line<V, Op, Vectors, 3, 2> : reduce_line<V, Op, Vectors, 0, 2>;
}

/// Windows two wide that tile the row need no line: their columns are a vector's even and odd
/// lanes.
template <typename V, int Vectors, int Rows, typename Reduce>
OPGAUGE_INLINE void halve_row(const PlaneRows& p, const PlaneRow& row, float* out, Reduce& reduce) {
  const float* in[Rows];
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < Rows; ++i) in[i] = p.in + row.rows[i].offset;
  const auto scale = broadcast<V>(row.scale * p.column_scales[0]);
  fill_row<V, Vectors>(
      out, p.out_width, p.bypass_cache, {p.pace.ahead, p.pace.bytes * 2 * Rows}, [&](int64_t x) {
        typename V::Values halves[2];
        OPGAUGE_UNROLL
        for (int64_t half = 0; half < 2; ++half) {
          typename V::Values previous{};
          OPGAUGE_UNROLL
          for (int64_t i = 0; i < Rows; ++i) {
            const auto value = load<V>(in[i] + 2 * x + half * V::kLanes);
            halves[half] = i == 0 ? Reduce::first(value) : Reduce::combine(halves[half], value);
            reduce.watch(value, previous, i, Rows);
          }
        }
        // Shuffles within 128 bits are the cheap ones, and one across them then serves both.
        constexpr auto kEven = [](int i) {
          return (i & ~3) + (i & 1) * 2 + (i & 2) / 2 * V::kLanes;
        };
        constexpr auto kOdd = [](int i) {
          return (i & ~3) + (i & 1) * 2 + (i & 2) / 2 * V::kLanes + 1;
        };
        constexpr auto kInOrder = [](int i) {
          return i % (V::kLanes / 2) / 2 * 4 + i / (V::kLanes / 2) * 2 + (i & 1);
        };
        const auto mixed = Reduce::combine(shuffle<V, kEven>(halves[0], halves[1]),
                                           shuffle<V, kOdd>(halves[0], halves[1]));
        const auto result = shuffle<V, kInOrder>(mixed, mixed);
        return Reduce::kSums ? result * scale : result;
      });
}

template <typename V, WindowOp Op, bool Watches, int Vectors>
[[gnu::noinline, gnu::flatten]] bool halve_plane(const PlaneRows& shared) {
  const PlaneRows p = shared;
  Reduction<V, Op, Watches> reduce;
  float* out = p.out;
  for (const PlaneRow& row : p.rows) {
    row.rows.size() == 2 ? halve_row<V, Vectors, 2>(p, row, out, reduce)
                         : halve_row<V, Vectors, 4>(p, row, out, reduce);
    out += p.out_width;
  }
  return reduce.saw_nan();
}

template <typename V, WindowOp Op, bool Watches, int Vectors>
[[gnu::flatten]] bool slide_plane(const PlaneRows& shared) {
  if (shared.halves) return halve_plane<V, Op, Watches, Vectors>(shared);
  const PlaneRows p = shared;
  const auto finish = line_reducer_for<V, Op, Vectors>(p);
  float* fresh = p.lines;
  float* ready = p.lines + p.line_pitch;
  float* out = p.out;
  // A line is read a row late: a load that straddles two fresh stores would wait for both.
  const PlaneRow* before = nullptr;
  typename V::Words nans{};
  for (const PlaneRow& row : p.rows) {
    Reduction<V, Op, Watches> reduce;
    reduce_all_rows<V, Vectors>(p, row.rows, fresh + p.pad_left, reduce);
    nans |= reduce.nans;
    if (before != nullptr)
      finish(shared, ready, before->scale, std::exchange(out, out + p.out_width));
    std::swap(fresh, ready);
    before = &row;
  }
  finish(shared, ready, p.rows.back().scale, out);
  return Reduction<V, Op, Watches>{nans}.saw_nan();
}

/// A vector of sums for each of a vector's worth of planes, and one transpose to finish them all.
template <typename V, WindowOp Op, bool Watches>
[[gnu::flatten]] bool reduce_planes(const WholePlanes& shared) {
  using Reduce = Reduction<V, Op, Watches>;
  constexpr int64_t kLanes = V::kLanes;
  const WholePlanes p = shared;
  typename V::Words is_new{};  // The last vector of a plane goes back over the one before.
  for (int64_t lane = kLanes - 1 - (p.size - 1) % kLanes; lane < kLanes; ++lane) is_new[lane] = ~0U;
  Reduce reduce;
  for (int64_t first = 0; first < p.count; first += kLanes) {
    p.pace.after((p.size + kLanes - 1) / kLanes * kLanes);
    const float* planes[kLanes];
    typename V::Values best[kLanes];
    typename V::Values previous{};
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < kLanes; ++i) {
      planes[i] = p.in + std::min(first + i, p.count - 1) * p.size;
      const auto last = load<V>(planes[i] + p.size - kLanes);
      reduce.watch(last, previous, i, kLanes);
      best[i] = Reduce::combine(Reduce::identity(), is_new != 0 ? last : Reduce::identity());
    }
    for (int64_t x = 0; x + kLanes < p.size; x += kLanes) {
      OPGAUGE_UNROLL
      for (int64_t i = 0; i < kLanes; ++i) {
        const auto value = load<V>(planes[i] + x);
        best[i] = Reduce::combine(best[i], value);
        reduce.watch(value, previous, i, kLanes);
      }
    }
    transpose_square<V>(best);
    OPGAUGE_UNROLL
    for (int64_t i = 1; i < kLanes; ++i) best[0] = Reduce::combine(best[0], best[i]);
    store_some<V>(p.out + first, Reduce::kSums ? best[0] * p.scale : best[0], p.count - first);
  }
  return reduce.saw_nan();
}

}  // namespace opgauge::cpu::simd
