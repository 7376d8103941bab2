#include "cases.h"

#include <fmt/core.h>

#include "base/error.h"
#include "ops/pool_shape.h"

namespace opgauge::cuda {
namespace {

bool coin(Random& random) { return random.below(2) == 1; }

Case finished(Random& random, const char* op, std::string shape) {
  const DType dtype = kPoolTypes.at(random.below(3));
  Case made = case_of(op, std::move(shape), dtype, "", kTinyCard);
  made.request.alignment = one_of(random, {16, 16, 16, 8, 4, 2});
  return made;
}

/// Sizes, window and padding along one axis, with about that many outputs.
WindowAxis random_axis(Random& random, int64_t out, int64_t longest) {
  WindowAxis axis;
  axis.window = random.between(1, longest);
  axis.stride = random.between(1, 3);
  axis.dilation = one_of(random, {1, 1, 2, 3});
  if (coin(random)) {
    axis.pad_left = random.below(axis.span());
    axis.pad_right = random.below(axis.span());
  }
  axis.size = (out - 1) * axis.stride + axis.span() - axis.pad_left - axis.pad_right +
              random.between(1 - axis.stride, axis.stride - 1);
  return axis;
}

PoolShape random_pool_shape(Random& random, DType dtype, int64_t run) {
  PoolShape s;
  s.rank = one_of(random, {2, 2, 3});
  s.channels_last = coin(random);
  s.n = random.between(1, 2);
  s.c = random.between(1, 4) * (s.channels_last ? run : 1);
  const int64_t longest = one_of(random, {2, 3, 4, 7});
  if (s.rank == 3) s.d = random_axis(random, random.between(1, 3), 3);
  s.h = random_axis(random, random.between(1, 6), longest);
  s.w = random_axis(random, random.between(1, 5) * (s.channels_last ? 1 : run), longest);
  s.reduce = one_of(
      random, {Reduce::kMax, Reduce::kMax, Reduce::kMin, Reduce::kAvg, Reduce::kAvg, Reduce::kSum});
  s.ceil_mode = coin(random);
  s.count_include_pad = coin(random);
  s.propagates_nan = coin(random);
  if (s.selects()) s.index = static_cast<IndexBase>(random.below(3));
  s.in_type = dtype;
  s.out_type = random.below(4) == 0 ? kPoolTypes.at(random.below(kPoolTypes.size())) : dtype;
  s.compute_type = random.below(6) == 0 ? DType::kFloat64 : sum_type_of(dtype);
  s.index_type = coin(random) ? DType::kInt32 : DType::kInt64;
  return s;
}

template <typename Try>
bool is_accepted(const Try& attempt) {
  try {
    return attempt();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string Case::text() const {
  return fmt::format("{} {} {} [{}] aligned to {}, sm_{} with {} multiprocessors", op, shape,
                     info(request.dtype).name, format_settings(request.parameters),
                     request.alignment, request.card.capability, request.card.multiprocessors);
}

Case case_of(std::string op, std::string shape, DType dtype, std::string_view parameters,
             const Card& card) {
  Case made{std::move(op), std::move(shape), {card, dtype}};
  if (!parameters.empty()) made.request.parameters = settings_from(parameters);
  return made;
}

Case random_add(Random& random) {
  Shape a;
  Shape b;
  for (int64_t axis = random.between(1, 4); axis-- > 0;) {
    const int64_t size = random.between(1, 9) * (axis == 0 ? one_of(random, {1, 4, 8, 11}) : 1);
    const int64_t repeated = random.below(4);
    a.push_back(repeated == 0 ? 1 : size);
    b.push_back(repeated == 1 ? 1 : size);
  }
  return finished(random, "add", format_shape(a) + "+" + format_shape(b));
}

Case random_matmul(Random& random) {
  const auto size = [&](int64_t most) {
    const int64_t step = one_of(random, {1, 2, 4, 8, 8, 64});
    return random.between(1, one_of(random, {most / 8, most, most}) / step + 1) * step;
  };
  std::string shape;
  for (const int64_t extent : {size(130), size(130), size(300)}) {
    shape += fmt::format("{}{}", shape.empty() ? "" : "x", extent);
  }
  shape += fmt::format(",trans={}", one_of(random, {"NN", "NT", "TN", "TT"}));
  shape += one_of(random, {"", "", ",batch=2"});
  shape += one_of(random, {"", ",bias=1"});
  return finished(random, "matmul", shape);
}

Case random_pool(Random& random, DType dtype, int64_t run) {
  PoolShape s;
  do {
    s = random_pool_shape(random, dtype, run);
  } while (!is_accepted([&] {
    s = PoolShape::parse(s.text(), s.rank, dtype);
    return (s.channels_last ? s.c : s.w.out) % run == 0;
  }));
  Case made = case_of(fmt::format("pool{}d", s.rank), s.text(), dtype, "", kTinyCard);
  made.request.alignment = one_of(random, {16, 16, 16, 16, 4, 1});
  return made;
}

Case randomly_tuned(Random& random, Case untuned) {
  const std::vector<Alternatives> space = tunables_of(untuned.op, untuned.shape, untuned.request);
  Case tuned = std::move(untuned);
  do {
    tuned.request.parameters.clear();
    for (const Alternatives& group : space) {
      tuned.request.parameters.merge(Settings(group[random.below(std::ssize(group))]));
    }
  } while (!is_accepted([&] { return tuned.launch().threads > 0; }));
  return tuned;
}

}  // namespace opgauge::cuda
