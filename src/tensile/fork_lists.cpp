#include "tensile/fork_lists.h"

#include <algorithm>
#include <cmath>

namespace opgauge::tensile {
namespace {

using Values = std::vector<int>;

bool has(const Values& values, int value) { return std::ranges::count(values, value) > 0; }

Values distinct(const Values& values) {
  Values kept;
  for (const int value : values) {
    if (!has(kept, value)) kept.push_back(value);
  }
  return kept;
}

struct Axis {
  std::string_view name;
  Values likely;
  Values wide;
};

/// In the order in which a cap spares them.
std::vector<Axis> axes_of(const Catalog& catalog, const GemmSize& size) {
  const Gpu& gpu = catalog.platform.gpu;
  const bool has_bands = std::min(size.m, size.n) > 256;
  const bool is_large = size.m * size.n >= 4'000'000;
  // An operand that is read once need not displace the other from the cache.
  const auto streams = [&](int64_t own, int64_t other) {
    return own > 1024 && other < 32 && size.k > 4096 ? Values{4, 0} : Values{0};
  };
  // A square of tiles shares most between the CUs of one chiplet.
  const int band = std::max(1, static_cast<int>(std::sqrt(gpu.compute_units / gpu.chiplets)));
  const int power_of_two = gpu.chiplets & -gpu.chiplets;
  const bool has_chiplets = gpu.chiplets > 1 && gpu.architecture->isa != Isa::kGfx90a;
  const int stream_k_chiplets = has_chiplets ? std::min(gpu.chiplets, 8) : 0;

  std::vector<Axis> axes{
      {"WorkGroupMapping",
       has_bands ? Values{8, 1} : Values{1},
       {8, band, 16, 4, -band, 32, 2, -8, -16}},
      {"WorkGroupMappingXCC", catalog.stream_k ? Values{1} : Values{power_of_two, 1},
       gpu.chiplets > 1 ? Values{power_of_two, 16, 4, 32, 2} : Values{}},
      {"StaggerU", is_large ? Values{8, 0} : Values{0}, {8, 16, 32}},
      {"NonTemporalA", streams(size.m, size.n), {4}},
      {"NonTemporalB", streams(size.n, size.m), {4}},
      {"NonTemporalD", is_large ? Values{0, 4} : Values{0}, {4}},
      {"NumElementsPerBatchStore", {is_large ? 16 : 0}, {16, 0, 8, 4, 12}},
      {"StorePriorityOpt", {0}, {1}},
      {"StoreSyncOpt", {0}, {4, 1}}};
  if (catalog.stream_k) {
    axes.insert(axes.begin() + 1, {"StreamKXCCMapping",
                                   {stream_k_chiplets, 0},
                                   stream_k_chiplets > 4 ? Values{4} : Values{}});
  }
  std::erase_if(axes,
                [&](const Axis& axis) { return !catalog.platform.target->spelling_of(axis.name); });
  return axes;
}

}  // namespace

ForkLists::ForkLists(const Catalog& catalog, const GemmSize& size) {
  for (const Axis& axis : axes_of(catalog, size))
    lists_.push_back({axis.name, distinct(axis.likely)});
}

int64_t ForkLists::combinations() const { return combinations_with(*this); }

int64_t ForkLists::combinations_with(const ForkLists& other) const {
  int64_t count = 1;
  for (size_t i = 0; i < lists_.size(); ++i) {
    const Values& values = lists_[i].values;
    count *= std::ssize(values) + std::ranges::count_if(other.lists_[i].values,
                                                        [&](int one) { return !has(values, one); });
  }
  return count;
}

void ForkLists::merge(const ForkLists& other) {
  for (size_t i = 0; i < lists_.size(); ++i) {
    for (const int value : other.lists_[i].values) {
      if (!has(lists_[i].values, value)) lists_[i].values.push_back(value);
    }
  }
}

void ForkLists::widen(const Catalog& catalog, int64_t most) {
  const std::vector<Axis> axes = axes_of(catalog, {});
  int64_t count = combinations();
  // The lists grow by turns, so that a cap leaves each parameter some choice.
  for (size_t turn = 0; turn < axes.front().wide.size(); ++turn) {
    for (size_t i = 0; i < axes.size(); ++i) {
      Values& values = lists_[i].values;
      const int64_t grown = count + count / std::ssize(values);
      if (turn >= axes[i].wide.size() || has(values, axes[i].wide[turn]) || grown > most) continue;
      values.push_back(axes[i].wide[turn]);
      count = grown;
    }
  }
}

void ForkLists::narrow(int64_t most) {
  for (size_t i = lists_.size(); i-- > 0;) {
    while (lists_[i].values.size() > 1 && combinations() > most) lists_[i].values.pop_back();
  }
}

}  // namespace opgauge::tensile
