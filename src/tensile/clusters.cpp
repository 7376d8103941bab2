#include "tensile/clusters.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/wording.h"

namespace opgauge::tensile {
namespace {

using enum Settings::Clustering;

/// Sharing a file saves builds, but times every kernel on every size. A file stops growing at this
/// many times the kernels of its largest member.
constexpr int64_t kMostGrowth = 2;

/// The union of several searches.
class GrowingSearch {
 public:
  explicit GrowingSearch(const Search& first) : search_{.lists = first.lists} { add(first); }

  int64_t kernels_with(const Search& other) const {
    const auto added = std::ranges::count_if(
        other.entries, [&](const Entry& entry) { return !places_.contains(key_of(entry)); });
    return (std::ssize(search_.entries) + added) * search_.lists.combinations_with(other.lists);
  }

  int64_t largest_member() const { return largest_member_; }
  const Search& search() const { return search_; }

  void add(const Search& other) {
    largest_member_ = std::max(largest_member_, other.kernels());
    search_.members.insert(search_.members.end(), other.members.begin(), other.members.end());
    search_.lists.merge(other.lists);
    for (const Entry& entry : other.entries) {
      const auto [place, is_new] = places_.try_emplace(key_of(entry), search_.entries.size());
      if (is_new) {
        search_.entries.push_back(entry);
        continue;
      }
      Entry& known = search_.entries[place->second];
      known.odds += entry.odds;
      known.precedence = std::min(known.precedence, entry.precedence);
    }
  }

  Search take() { return std::move(search_); }

 private:
  using Key = std::pair<const FittedKernel*, int>;
  struct Hash {
    size_t operator()(const Key& key) const {
      return std::hash<const void*>()(key.first) * 1031 + key.second;
    }
  };

  static Key key_of(const Entry& entry) { return {entry.fitted, entry.gsu}; }

  Search search_;
  std::unordered_map<Key, size_t, Hash> places_;
  int64_t largest_member_ = 0;
};

MacroTile first_tile(const Search& search) { return search.entries[0].fitted->kernel.mi.tile(); }

/// Neighbours in this order have most kernels in common.
void sort_by_likeness(std::vector<Search>& singles, std::span<const Problem> problems) {
  std::ranges::sort(singles, {}, [&](const Search& single) {
    const GemmSize& size = problems[single.members[0]].size;
    const Entry& first = single.entries[0];
    return std::tuple(first_tile(single), first.gsu, first.fitted->kernel.depth_u, size.m * size.n,
                      size);
  });
}

bool takes(const GrowingSearch& file, const Search& single, const Settings& settings) {
  if (settings.seeks_one_kernel) return true;
  if (settings.clustering == kOneEach) return false;
  const int64_t kernels = file.kernels_with(single);
  if (kernels > settings.kernel_cap()) return false;
  return settings.clustering == kAllTogether ||
         (first_tile(single) == first_tile(file.search()) &&
          kernels <= kMostGrowth * std::max(file.largest_member(), single.kernels()));
}

/// The lists give way first, then each candidate's other kernels, and last the candidates.
void cut_to(int64_t cap, Search& search) {
  search.lists.narrow(cap / std::ssize(search.entries));
  if (std::ssize(search.entries) <= cap) return;
  std::ranges::sort(search.entries, {}, [](const Entry& entry) {
    return std::tuple(entry.precedence, -entry.odds, entry.fitted->kernel.mi, entry.fitted,
                      entry.gsu);
  });
  search.entries.resize(cap);
}

}  // namespace

int64_t Search::matrix_instructions() const {
  std::set<MatrixInstruction> distinct;
  for (const Entry& entry : entries) distinct.insert(entry.fitted->kernel.mi);
  return std::ssize(distinct);
}

std::vector<Search> cluster(std::vector<Search> singles, std::span<const Problem> problems,
                            const Catalog& catalog, const Settings& settings, Warnings& warnings) {
  if (settings.clustering != kOneEach) sort_by_likeness(singles, problems);
  std::vector<Search> files;
  for (size_t i = 0; i < singles.size();) {
    GrowingSearch file(singles[i++]);
    while (i < singles.size() && takes(file, singles[i], settings)) file.add(singles[i++]);
    files.push_back(file.take());
    std::ranges::sort(files.back().members);
  }
  std::ranges::sort(files, {}, [](const Search& file) { return file.members[0]; });

  const int64_t cap = settings.kernel_cap();
  int64_t cut = 0;
  for (Search& file : files) {
    if (file.kernels() > cap) {
      cut_to(cap, file);
      ++cut;
    } else if (settings.has_wide_lists()) {
      file.lists.widen(catalog, cap / std::ssize(file.entries));
    }
  }
  if (cut > 0) {
    warnings.push_back(fmt::format(
        "MAX_NUM_KERNELS_PER_CONFIG: {} of {} had more than {}, and lost the least likely",
        count_text(cut, "file"), catalog.type.name(), count_text(cap, "kernel")));
  }
  return files;
}

}  // namespace opgauge::tensile
