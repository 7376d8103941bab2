#include "kernels/cpu/tunables.h"

#include <algorithm>
#include <set>

#include "base/arithmetic.h"
#include "base/text.h"
#include "kernels/cpu/native.h"

namespace opgauge::cpu {
namespace {

/// A block's sizes, roughly. Each is evened out over the extent that it cuts.
struct Ladder {
  const char* name;
  int64_t step;
  std::vector<int64_t> rungs;
};

const std::vector<Ladder>& ladders() {
  static const std::vector<Ladder> table{
      {"mc", 12, {48, 96, 192, 384, 768, 2048}},
      {"nc", 16, {32, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096}},
      {"kc", 8, {8, 16, 32, 64, 128, 192, 256, 384, 512, 1024, 2048}},
      {"block_c", 1, {1, 4, 8, 16, 32, 64, 128, 256}},
      {"block_d", 1, {1, 2, 4, 8, 16}},
      {"block_h", 1, {1, 2, 4, 8, 16, 32, 64}},
  };
  return table;
}

Alternatives alternatives_of(const std::string& name, const std::vector<std::string>& values) {
  Alternatives alternatives;
  alternatives.reserve(values.size());
  for (const std::string& value : values) alternatives.push_back({{name, value}});
  return alternatives;
}

Alternatives block_sizes(const Ladder& ladder, const Family& family) {
  const int64_t extent = family.extents.at(ladder.name);
  std::set<int64_t> sizes{parse_integer(family.chosen.at(ladder.name)).value_or(extent)};
  for (const int64_t rung : ladder.rungs) {
    sizes.insert(std::min(extent, even_block(extent, rung, ladder.step)));
  }
  if (extent <= 8 * ladder.rungs.back()) sizes.insert(extent);
  return alternatives_of(ladder.name, numerals_of(sizes));
}

/// All of the threads, or a half, a quarter and so on.
std::set<int64_t> thread_counts(int threads) {
  std::set<int64_t> counts;
  for (int count = threads; count > 0; count /= 2) counts.insert(count);
  return counts;
}

/// Each way to share such a count among the dimensions that have work for it.
Alternatives thread_splits(const Family& family, int threads) {
  std::vector<std::pair<Settings, int64_t>> splits;  // With the threads that are left.
  for (const int64_t count : thread_counts(threads)) splits.emplace_back(Settings(), count);
  Settings chosen;
  for (const auto& [name, value] : family.chosen) {
    if (!name.starts_with("threads")) continue;
    chosen[name] = value;
    const auto extent = family.extents.find(name);
    const int64_t most = extent != family.extents.end() ? extent->second : threads;
    std::vector<std::pair<Settings, int64_t>> longer;
    for (const auto& [split, left] : splits) {
      for (int64_t count = 1; count <= std::min(left, most); ++count) {
        if (left % count != 0) continue;
        longer.emplace_back(split, left / count).first[name] = std::to_string(count);
      }
    }
    splits = std::move(longer);
  }
  Alternatives alternatives{chosen};
  for (const auto& [split, left] : splits) {
    if (left == 1) alternatives.push_back(split);
  }
  return alternatives;
}

/// An instance may leave a parameter to the planner that the others set.
Alternatives instance_choices(const Family& family) {
  Settings chosen;
  for (const Instance& instance : family.instances) {
    for (const auto& [name, value] : instance.parameters) chosen[name] = family.chosen.at(name);
  }
  Alternatives alternatives;
  for (const Instance& instance : family.instances) {
    alternatives.push_back(instance.parameters);
    alternatives.back().insert(chosen.begin(), chosen.end());
  }
  alternatives.push_back(chosen);
  return alternatives;
}

}  // namespace

std::vector<Alternatives> tunables_of(std::string_view op, std::string_view shape,
                                      const KernelRequest& request) {
  const Family family = family_of(op, shape, request);
  std::vector<Alternatives> all{instance_choices(family)};
  const auto is_open = [&](const char* name) {
    return family.chosen.contains(name) && !all.front().front().contains(name);
  };
  for (const Ladder& ladder : ladders()) {
    if (is_open(ladder.name)) all.push_back(block_sizes(ladder, family));
  }
  for (const char* flag : {"pack_a", "prefetch", "stream"}) {
    if (is_open(flag)) all.push_back(alternatives_of(flag, {"0", "1"}));
  }
  if (is_open("pack_b")) all.push_back(alternatives_of("pack_b", {"none", "ahead", "fused"}));
  all.push_back(thread_splits(family, request.threads));
  return all;
}

}  // namespace opgauge::cpu
