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

bool can_use_dots(const MatmulShape& shape) { return shape.transpose_b || !shape.transpose_a; }

int64_t tallest(const StripTable& strips, int64_t vectors) {
  return std::ranges::count_if(strips[vectors - 1],
                               [](StripKernel kernel) { return kernel != nullptr; });
}

Instance instance_of(const std::string& path, int64_t mr, int64_t nr) {
  return {path, mr, nr, {{"path", path}, {"mr", std::to_string(mr)}, {"nr", std::to_string(nr)}}};
}

class Planner {
 public:
  Planner(const KernelRequest& request, const MatmulShape& shape, SettingsReader& given)
      : kernels_(request.kernels),
        s_(shape),
        dtype_(request.dtype),
        sums_(sum_type_of(dtype_)),
        lanes_(kernels_.of(dtype_).lanes),
        pairs_(kernels_.pairs(dtype_)),
        threads_(request.threads),
        given_(given) {}

  MatmulPlan plan_alone() {
    choose_path();
    choose_tile();
    choose_split(choose_count("threads_k", ceil_div(s_.k, 64)));
    choose_packing();
    choose_blocks();
    if (plan_.path != Path::kTiles) fix_what_is_ignored();
    return plan_;
  }

  MatmulPlan plan_within(Gathered gathered) {
    gathered_ = gathered;
    choose_tile();
    choose_split({1, 2});
    choose_packing();
    choose_blocks();
    return plan_;
  }

 private:
  /// So that plans which run alike are equal, and a tuner tries only one of them.
  void fix_what_is_ignored() {
    plan_.pack_a = plan_.path == Path::kPairs;
    if (plan_.path == Path::kPairs) return;
    plan_.pack_b = Packing::kNone;
    plan_.nr = lanes_;
    plan_.mc = m_;
  }

  Path likely_path() const {
    // Unmeasured: Intel's vector instruction for bfloat16 is taken to do no more than float32's.
    const bool pairs_are_faster =
        pairs_ != nullptr && (dtype_ == DType::kInt8 || kernels_.isa == Isa::kAmx || cpu_is_amd());
    if (pairs_are_faster && s_.m > 4 && s_.n >= 16 && s_.k >= 16) return Path::kPairs;
    // Dot products need no packing and waste no lanes, but each ends in a sum across a vector.
    const bool few_enough =
        few_are_rows(s_) ? s_.m <= std::clamp<int64_t>(s_.k / 16, 1, 24) : s_.n <= lanes_ / 2;
    const bool deep_enough = s_.k >= 2 * lanes_;
    return can_use_dots(s_) && few_enough && deep_enough ? Path::kDots : Path::kTiles;
  }

  void choose_path() {
    const auto chosen = given_.choice("path", kPaths);
    plan_.path = chosen ? static_cast<Path>(*chosen) : likely_path();
    if (plan_.path == Path::kDots && !can_use_dots(s_))
      throw InputError("path=dots cannot do trans=TN");
    if (plan_.path == Path::kPairs && pairs_ == nullptr) {
      throw InputError("path=pairs needs int8 and AVX2, or bfloat16 and AVX512-BF16 or AMX");
    }
  }

  int64_t most_rows(int64_t vectors) const {
    return tallest(kernels_.of(sums_).packed_strips, vectors);
  }

  /// Cycles per step of depth for the whole product, on a core with two multiply-add units.
  double tile_cost(int64_t vectors) const {
    const int64_t strips = ceil_div(s_.m, most_rows(vectors));
    const double rows = static_cast<double>(s_.m) / static_cast<double>(strips);
    // With AVX-512, the wider of two equal tiles was measured to be faster: it broadcasts less.
    const double broadcasts = lanes_ * size_of(sums_) == 64 ? rows : 0;
    const auto cycles = [&](int64_t count) {
      constexpr double kLatency = 4.5;
      const auto width = static_cast<double>(count);
      return std::max({rows * width / 2, (rows + width) / 2, kLatency}) + (width + broadcasts) / 16;
    };
    const int64_t across = ceil_div(s_.n, lanes_);
    const int64_t whole = across / vectors;
    return static_cast<double>(strips) * (static_cast<double>(whole) * cycles(vectors) +
                                          (across % vectors != 0 ? cycles(across % vectors) : 0));
  }

  void choose_tile() {
    if (plan_.path == Path::kPairs) {
      const PairKernels& pairs = *pairs_;
      plan_.mr = given_.integer("mr", 1, pairs.rows).value_or(pairs.rows);
      plan_.nr = given_.integer("nr", pairs.columns, pairs.columns).value_or(pairs.columns);
      return;
    }
    int64_t vectors = 1;
    for (int64_t other = 2; other <= kMostTileVectors; ++other) {
      if (tile_cost(other) < tile_cost(vectors)) vectors = other;
    }
    plan_.nr = given_.integer("nr", lanes_, kMostTileVectors * lanes_).value_or(vectors * lanes_);
    if (plan_.nr % lanes_ != 0) {
      throw InputError(fmt::format("nr must be a multiple of {}, not {}", lanes_, plan_.nr));
    }
    const int64_t most = plan_.path == Path::kDots ? kMostDotRows : most_rows(plan_.nr / lanes_);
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
    const int64_t speedup = plan_.path == Path::kPairs ? pairs_->speedup : 1;
    const auto per_cycle = static_cast<double>(2 * speedup * lanes_);
    double cycles = items * k * (m * n / per_cycle + m * kFetchA + n * kFetchB);
    // The prefetcher runs on past the end of each piece of a row of b.
    if (split.n > 1 && !s_.transpose_b && !gathered_.b) cycles += items * k * kRowOverrun;
    if (split.count() > 1) cycles += kMeeting + 20 * split.count();
    if (split.k > 1) cycles += kMeeting + 2 * items * m * n;
    return cycles;
  }

  int64_t column_step() const { return plan_.path == Path::kDots ? 1 : lanes_; }

  /// The numbers of threads to consider along one dimension.
  Range choose_count(const char* name, int64_t useful) {
    const auto count = given_.integer(name, 1, threads_);
    return count ? Range{*count, *count + 1} : Range{1, std::min<int64_t>(useful, threads_) + 1};
  }

  void choose_split(Range k) {
    const Range batch = choose_count("threads_batch", s_.batch);
    const Range m = choose_count("threads_m", s_.m);
    const Range n = choose_count("threads_n", ceil_div(s_.n, column_step()));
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
    const bool must_pack_a = s_.transpose_a || dtype_ != sums_ || gathered_.a;
    plan_.pack_a = given_.flag("pack_a").value_or(false) || must_pack_a;
    // Packing pays when many strips reuse b, unless b already lies as it would be packed.
    const bool is_wide = dtype_ == sums_;
    // The loop over a packed b is a little faster, which repays even a small copy over many rows.
    const bool is_small = s_.k * s_.n * size_of(sums_) <= caches().l1 / 2 && m_ < 256;
    const bool is_compact = is_wide && (s_.n <= plan_.nr || is_small);
    const bool reused = m_ > (is_wide ? 2 : 1) * plan_.mr;
    const auto chosen = given_.choice("pack_b", kPackings);
    plan_.pack_b = reused && !is_compact ? Packing::kFused : Packing::kNone;
    if (chosen) plan_.pack_b = static_cast<Packing>(*chosen);
    if (s_.transpose_b || gathered_.b || plan_.path == Path::kPairs ||
        std::min(m_, plan_.mr) > tallest(kernels_.of(dtype_).strips, plan_.nr / lanes_)) {
      plan_.pack_b = Packing::kAhead;
    }
  }

  /// Deep blocks pass over c less often, and transpose b in longer rows. They are narrower for it,
  /// which a strip that is packed anew for each would pay for.
  int64_t usual_depth() const {
    constexpr int64_t kUsual = 384;
    const bool is_narrow = s_.n <= 2 * plan_.nr;
    if (plan_.pack_a || gathered_.b || !(is_narrow || s_.transpose_b)) return kUsual;
    return std::clamp<int64_t>(caches().l1 * 3 / 4 / (plan_.mr * size_of(sums_)), kUsual, 1024);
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
      nc = even_block(n_, caches().l2 / 4 / kc, plan_.nr);
    } else if (plan_.pack_b != Packing::kNone || s_.n <= 2 * plan_.nr ||
               k_ * s_.n * size_of(sums_) <= caches().l1) {
      // A strip of a stays in L1 while a block of b, half of L2, streams past it.
      // With few strips to share it, fetching b is the cost, and long rows are fetched faster.
      const bool fetch_bound = m_ <= 64 && plan_.pack_b == Packing::kFused;
      // One block of depth spares a second pass over c.
      const bool b_fits = k_ <= 640 && k_ * n_ * size_of(sums_) <= caches().l2 / 2;
      kc = even_block(k_,
                      fetch_bound ? 128
                      : b_fits    ? k_
                                  : usual_depth(),
                      gathered_.b ? gathered_.depth_step : 16);
      nc = even_block(n_, caches().l2 / 2 / size_of(sums_) / kc, plan_.nr);
    } else {
      // b is read where it lies: a few rows at a time, each for long enough to be prefetched.
      kc = m_ <= 4 ? 8 : 16;
      nc = even_block(n_, 4096, plan_.nr);
    }
    plan_.kc = std::min(given_.integer("kc", 1, kLargestBlock).value_or(kc), round_up(k_, 16));
    if (gathered_.b) plan_.kc = round_up(std::min(plan_.kc, k_), gathered_.depth_step);
    plan_.nc = given_.integer("nc", 1, kLargestBlock).value_or(nc);
    if (plan_.path != Path::kDots) plan_.nc = round_up(std::min(plan_.nc, n_), plan_.nr);
    plan_.mc = std::min(
        given_.integer("mc", 1, kLargestBlock).value_or(even_block(m_, 2048, plan_.mr)), m_);
  }

  const KernelSet& kernels_;
  MatmulShape s_;
  DType dtype_;
  DType sums_;
  int64_t lanes_;
  const PairKernels* pairs_;
  int threads_;
  SettingsReader& given_;
  Gathered gathered_;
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

MatmulPlan plan_matmul(const KernelRequest& request, const MatmulShape& shape) {
  SettingsReader given(request.parameters);
  const MatmulPlan plan = Planner(request, shape, given).plan_alone();
  given.reject_unknown("parameter");
  return plan;
}

MatmulPlan plan_tiles(const KernelRequest& request, const MatmulShape& shape, Gathered gathered,
                      SettingsReader& given) {
  return Planner(request, shape, given).plan_within(gathered);
}

std::vector<Instance> tile_instances(const KernelRequest& request, const std::string& path) {
  const TypedKernels& typed = request.kernels.of(sum_type_of(request.dtype));
  std::vector<Instance> instances;
  for (int64_t vectors = 1; vectors <= kMostTileVectors; ++vectors) {
    int64_t rows = tallest(typed.packed_strips, vectors);
    do {
      instances.push_back(instance_of(path, rows, vectors * typed.lanes));
      rows -= 2;
    } while (rows >= 4);
  }
  return instances;
}

std::map<std::string, int64_t> extents_of(const MatmulShape& s) {
  return {{"mc", s.m},
          {"nc", s.n},
          {"kc", s.k},
          {"threads_batch", s.batch},
          {"threads_m", s.m},
          {"threads_n", s.n},
          {"threads_k", ceil_div(s.k, 64)}};
}

std::vector<Instance> matmul_instances(const KernelRequest& request, const MatmulShape& shape) {
  constexpr int64_t kMostFew = 32;  // With more, dots cannot win and only slow the race.
  std::vector<Instance> instances = tile_instances(request, "tiles");
  if (can_use_dots(shape) && (few_are_rows(shape) ? shape.m : shape.n) <= kMostFew) {
    for (const int64_t rows : {kMostDotRows, kMostDotRows / 2}) {
      instances.push_back(instance_of("dots", rows, request.kernels.of(request.dtype).lanes));
      instances.back().parameters.erase("nr");
    }
  }
  if (const PairKernels* pairs = request.kernels.pairs(request.dtype)) {
    for (const int64_t rows : {pairs->rows, pairs->rows / 2}) {
      instances.push_back(instance_of("pairs", rows, pairs->columns));
    }
  }
  return instances;
}

}  // namespace opgauge::cpu
