#include "kernels/cpu/matmul/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/cpu/caches.h"

namespace opgauge::cpu {
namespace {

using Path = MatmulPlan::Path;
using Packing = MatmulPlan::Packing;

const std::vector<std::string> kPaths{"tiles", "dots", "pairs"};
const std::vector<std::string> kPackings{"none", "ahead", "fused"};

constexpr int64_t kLargestBlock = 1 << 20;
constexpr int64_t kFloatSize = sizeof(float);

/// The size of equal blocks, none much above `most`, that cover `total`.
int64_t even_block(int64_t total, int64_t most, int64_t step) {
  return round_up(ceil_div(total, ceil_div(total, std::max(most, step))), step);
}

class Planner {
 public:
  Planner(const KernelSet& kernels, const MatmulShape& shape, DType dtype, int threads,
          const Settings& parameters)
      : kernels_(kernels), s_(shape), dtype_(dtype), threads_(threads), given_(parameters) {}

  MatmulPlan plan() {
    choose_path();
    choose_tile();
    choose_split();
    choose_packing();
    choose_blocks();
    given_.reject_unknown("parameter");
    return plan_;
  }

 private:
  bool can_use_dots() const { return s_.transpose_b || !s_.transpose_a; }
  bool can_use_pairs() const { return kernels_.pairs != nullptr && dtype_ == DType::kBFloat16; }

  Path likely_path() const {
    // Intel's vector instruction for pairs does no more per cycle than float32 does.
    const bool pairs_are_faster = can_use_pairs() && (kernels_.isa == Isa::kAmx || cpu_is_amd());
    if (pairs_are_faster && s_.m > 4 && s_.n >= 16 && s_.k >= 16) return Path::kPairs;
    // Dot products need no packing and waste no lanes, but each ends in a sum across a vector.
    const bool few_enough = few_are_rows(s_) ? s_.m <= std::clamp<int64_t>(s_.k / 16, 1, 24)
                                             : s_.n <= kernels_.lanes / 2;
    const bool deep_enough = s_.k >= int64_t{2} * kernels_.lanes;
    return can_use_dots() && few_enough && deep_enough ? Path::kDots : Path::kTiles;
  }

  void choose_path() {
    const auto chosen = given_.choice("path", kPaths);
    plan_.path = chosen ? static_cast<Path>(*chosen) : likely_path();
    if (plan_.path == Path::kDots && !can_use_dots())
      throw InputError("path=dots cannot do trans=TN");
    if (plan_.path == Path::kPairs && !can_use_pairs()) {
      throw InputError("path=pairs needs bfloat16, and a CPU with AVX512-BF16 or AMX");
    }
  }

  int64_t most_rows(int64_t vectors) const {
    const auto& strips = kernels_.of(dtype_).strips[vectors - 1];
    return std::ranges::count_if(strips, [](StripKernel kernel) { return kernel != nullptr; });
  }

  /// Cycles per step of depth for the whole product, on a core with two multiply-add units.
  double tile_cost(int64_t vectors) const {
    const int64_t strips = ceil_div(s_.m, most_rows(vectors));
    const double rows = static_cast<double>(s_.m) / static_cast<double>(strips);
    const auto cycles = [&](int64_t count) {
      constexpr double kLatency = 4.5;
      const auto width = static_cast<double>(count);
      return std::max({rows * width / 2, (rows + width) / 2, kLatency}) + width / 16;
    };
    const int64_t across = ceil_div(s_.n, kernels_.lanes);
    const int64_t whole = across / vectors;
    return static_cast<double>(strips) * (static_cast<double>(whole) * cycles(vectors) +
                                          (across % vectors != 0 ? cycles(across % vectors) : 0));
  }

  void choose_tile() {
    if (plan_.path == Path::kPairs) {
      const PairKernels& pairs = *kernels_.pairs;
      plan_.mr = given_.integer("mr", 1, pairs.rows).value_or(pairs.rows);
      plan_.nr = given_.integer("nr", pairs.columns, pairs.columns).value_or(pairs.columns);
      return;
    }
    int64_t vectors = 1;
    for (int64_t other = 2; other <= kMostTileVectors; ++other) {
      if (tile_cost(other) < tile_cost(vectors)) vectors = other;
    }
    const int64_t lanes = kernels_.lanes;
    plan_.nr = given_.integer("nr", lanes, kMostTileVectors * lanes).value_or(vectors * lanes);
    if (plan_.nr % lanes != 0) {
      throw InputError(fmt::format("nr must be a multiple of {}, not {}", lanes, plan_.nr));
    }
    const int64_t most = plan_.path == Path::kDots ? kMostDotRows : most_rows(plan_.nr / lanes);
    plan_.mr = given_.integer("mr", 1, most).value_or(most);
  }

  /// The busiest thread's cycles, roughly: arithmetic, fetching its operands, and meeting the
  /// others.
  double split_cost(const ThreadSplit& split) const {
    constexpr double kFetchA = 0.2;
    constexpr double kFetchB = 0.4;
    constexpr double kRowOverrun = 60;
    constexpr double kMeeting = 1500;
    const auto items = static_cast<double>(ceil_div(s_.batch, split.batch));
    const auto m = static_cast<double>(ceil_div(s_.m, split.m));
    const auto n = static_cast<double>(round_up(ceil_div(s_.n, split.n), column_step()));
    const auto k = static_cast<double>(ceil_div(s_.k, split.k));
    const int64_t speedup = plan_.path == Path::kPairs ? kernels_.pairs->speedup : 1;
    const auto per_cycle = static_cast<double>(2 * speedup * kernels_.lanes);
    double cycles = items * k * (m * n / per_cycle + m * kFetchA + n * kFetchB);
    // The prefetcher runs on past the end of each piece of a row of b.
    if (split.n > 1 && !s_.transpose_b) cycles += items * k * kRowOverrun;
    if (split.count() > 1) cycles += kMeeting + 20 * split.count();
    if (split.k > 1) cycles += kMeeting + 2 * items * m * n;
    return cycles;
  }

  int64_t column_step() const { return plan_.path == Path::kDots ? 1 : kernels_.lanes; }

  void choose_split() {
    const auto range = [&](const char* name, int64_t useful) {
      const auto count = given_.integer(name, 1, threads_);
      return count ? Range{*count, *count + 1} : Range{1, std::min<int64_t>(useful, threads_) + 1};
    };
    const Range batch = range("threads_batch", s_.batch);
    const Range m = range("threads_m", s_.m);
    const Range n = range("threads_n", ceil_div(s_.n, column_step()));
    const Range k = range("threads_k", ceil_div(s_.k, 64));
    double least = std::numeric_limits<double>::infinity();
    for (ThreadSplit t{batch.begin}; t.batch < batch.end; ++t.batch) {
      for (t.m = m.begin; t.m < m.end && t.batch * t.m <= threads_; ++t.m) {
        for (t.n = n.begin; t.n < n.end && t.batch * t.m * t.n <= threads_; ++t.n) {
          for (t.k = k.begin; t.k < k.end && t.count() <= threads_; ++t.k) {
            if (split_cost(t) >= least) continue;
            least = split_cost(t);
            plan_.split = t;
          }
        }
      }
    }
    if (least == std::numeric_limits<double>::infinity()) {
      throw InputError(fmt::format("the threads_* parameters multiply to more than {}", threads_));
    }
    m_ = ceil_div(s_.m, plan_.split.m);
    n_ = ceil_div(s_.n, plan_.split.n);
    k_ = ceil_div(s_.k, plan_.split.k);
  }

  void choose_packing() {
    const bool must_pack_a = s_.transpose_a || dtype_ != DType::kFloat32;
    plan_.pack_a = given_.flag("pack_a").value_or(false) || must_pack_a;
    // Packing pays when many strips reuse b, unless b already lies as it would be packed.
    const bool is_float = dtype_ == DType::kFloat32;
    const bool is_compact =
        is_float && (s_.n <= plan_.nr || s_.k * s_.n * kFloatSize <= caches().l1 / 2);
    const bool reused = m_ > (is_float ? 2 : 1) * plan_.mr;
    const auto chosen = given_.choice("pack_b", kPackings);
    plan_.pack_b = reused && !is_compact ? Packing::kFused : Packing::kNone;
    if (chosen) plan_.pack_b = static_cast<Packing>(*chosen);
    if (s_.transpose_b || plan_.path == Path::kPairs) plan_.pack_b = Packing::kAhead;
  }

  void choose_blocks() {
    int64_t kc = 0;
    int64_t nc = 0;
    if (plan_.path == Path::kDots) {
      const int64_t few = few_are_rows(s_) ? m_ : n_;
      kc = few <= plan_.mr ? kLargestBlock : 1024;
      nc = 24;
    } else if (plan_.path == Path::kPairs) {
      kc = even_block(k_, 512, 32);
      nc = even_block(n_, caches().l2 / 2 / size_of(dtype_) / kc, plan_.nr);
    } else if (plan_.pack_b != Packing::kNone || s_.n <= 2 * plan_.nr ||
               k_ * s_.n * kFloatSize <= caches().l1) {
      // A strip of a stays in L1 while a block of b, half of L2, streams past it.
      // With few strips to share it, fetching b is the cost, and long rows are fetched faster.
      const bool fetch_bound = m_ <= 64 && plan_.pack_b == Packing::kFused;
      kc = even_block(k_, fetch_bound ? 128 : 384, 16);
      nc = even_block(n_, caches().l2 / 2 / kFloatSize / kc, plan_.nr);
    } else {
      // b is read where it lies: a few rows at a time, each for long enough to be prefetched.
      kc = m_ <= 4 ? 8 : 16;
      nc = even_block(n_, 4096, plan_.nr);
    }
    plan_.kc = std::min(given_.integer("kc", 1, kLargestBlock).value_or(kc), round_up(k_, 16));
    plan_.nc = given_.integer("nc", 1, kLargestBlock).value_or(nc);
    if (plan_.path != Path::kDots) plan_.nc = round_up(std::min(plan_.nc, n_), plan_.nr);
    plan_.mc = std::min(
        given_.integer("mc", 1, kLargestBlock).value_or(even_block(m_, 2048, plan_.mr)), m_);
  }

  const KernelSet& kernels_;
  MatmulShape s_;
  DType dtype_;
  int threads_;
  SettingsReader given_;
  MatmulPlan plan_;
  int64_t m_ = 0;  // One thread's share.
  int64_t n_ = 0;
  int64_t k_ = 0;
};

}  // namespace

Settings MatmulPlan::as_parameters() const {
  const auto text = [](int64_t value) { return std::to_string(value); };
  return {
      {"path", kPaths[static_cast<size_t>(path)]},
      {"mr", text(mr)},
      {"nr", text(nr)},
      {"mc", text(mc)},
      {"nc", text(nc)},
      {"kc", text(kc)},
      {"pack_a", pack_a ? "1" : "0"},
      {"pack_b", kPackings[static_cast<size_t>(pack_b)]},
      {"threads_batch", text(split.batch)},
      {"threads_m", text(split.m)},
      {"threads_n", text(split.n)},
      {"threads_k", text(split.k)},
  };
}

bool few_are_rows(const MatmulShape& shape) {
  return shape.transpose_b && (shape.transpose_a || shape.m <= shape.n);
}

MatmulPlan plan_matmul(const KernelSet& kernels, const MatmulShape& shape, DType dtype, int threads,
                       const Settings& parameters) {
  return Planner(kernels, shape, dtype, threads, parameters).plan();
}

}  // namespace opgauge::cpu
