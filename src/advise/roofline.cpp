#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "advise/groups.h"

namespace opgauge {
namespace {

/// Finds the fastest among workloads of about one size. Rates depend on size: a small call is all
/// latency, and a medium one may stay in the cache.
class Rivals {
 public:
  /// A rival counts if it takes `least_weight` of the time of the heaviest in its class.
  Rivals(double Cost::* amount, double Workload::* rate, double least_weight)
      : amount_(amount), rate_(rate), least_weight_(least_weight) {}

  void enter(const Workload& workload) {
    if (workload.*rate_ > 0) classes_[class_of(workload)].members.push_back(&workload);
  }

  void choose() {
    for (auto& [size, one] : classes_) {
      std::ranges::sort(one.members, {},
                        [](const Workload* member) { return std::pair(-member->time, member); });
      one.best = best_of(one.members);
      one.best_of_rest = best_of(std::span(one.members).subspan(one.members.size() > 1 ? 1 : 0));
    }
  }

  /// Of its own class of size and some below it, which are slower if anything.
  const Workload* best_for(const Workload& workload, int classes_below) const {
    const int own = class_of(workload);
    const Workload* best = nullptr;
    for (auto at = classes_.lower_bound(own - classes_below); at != classes_.upper_bound(own);
         ++at) {
      const SizeClass& one = at->second;
      // Being slow makes a workload heavy, and must not make it its own measure.
      const Workload* rival = one.members[0] == &workload ? one.best_of_rest : one.best;
      if (best == nullptr || rival->*rate_ > best->*rate_) best = rival;
    }
    return best != nullptr && workload.*rate_ > best->*rate_ ? &workload : best;
  }

  bool is_same_size(const Workload& a, const Workload& b) const {
    return class_of(a) == class_of(b);
  }

 private:
  struct SizeClass {
    std::vector<const Workload*> members;  ///< The heaviest first.
    const Workload* best = nullptr;
    const Workload* best_of_rest = nullptr;
  };

  /// Classes are a factor of the square root of two apart.
  int class_of(const Workload& workload) const {
    return static_cast<int>(std::lround(2 * std::log2(workload.cost.*amount_)));
  }

  const Workload* best_of(std::span<const Workload* const> members) const {
    const Workload* best = members[0];
    const double least_time = least_weight_ * static_cast<double>(best->time);
    for (const Workload* member : members) {
      if (static_cast<double>(member->time) >= least_time && member->*rate_ > best->*rate_)
        best = member;
    }
    return best;
  }

  double Cost::* amount_;
  double Workload::* rate_;
  double least_weight_;
  std::map<int, SizeClass> classes_;
};

void place_under_peaks(Workload& workload, const Peaks& peaks) {
  const double peak = peaks.for_type(workload.cost.type);
  const double of_memory =
      peaks.bandwidth > 0 ? workload.bandwidth_gbs / peaks.bandwidth : kUnknown;
  const double of_compute = peak > 0 ? workload.tflops / peak : kUnknown;
  workload.is_bound_by_memory = std::isnan(workload.tflops) || of_memory > of_compute;
  workload.roofline_share = workload.is_bound_by_memory ? of_memory : of_compute;
  if (std::isnan(workload.roofline_share)) return;
  workload.roof =
      workload.is_bound_by_memory
          ? fmt::format("{} peaks at {:.0f} GB/s", peaks.name, peaks.bandwidth)
          : fmt::format("{} peaks at {:g} TFLOP/s in {}", peaks.name, peak, workload.cost.type);
}

class BestRates {
 public:
  BestRates(const std::vector<Workload>& workloads, const Profile& profile) : profile_(profile) {
    for (const Workload& workload : workloads) {
      // Only these surely move every byte that their shapes suggest.
      if (workload.kind == Kind::kElementwise) streams_.enter(workload);
      if (workload.kind == Kind::kMatmul) products(workload).enter(workload);
    }
    streams_.choose();
    for (auto& [type, rivals] : products_) rivals.choose();
  }

  void place(Workload& workload) {
    if (std::isnan(workload.tflops)) {
      if (workload.kind != Kind::kMatmul && workload.kind != Kind::kConvolution)
        by_memory(workload);
      return;
    }
    by_compute(workload);
    const double of_compute = workload.roofline_share;
    if (std::isnan(of_compute)) return;
    const std::string roof = workload.roof;
    by_memory(workload);
    if (workload.roofline_share > of_compute) return;
    workload.roofline_share = of_compute;
    workload.roof = roof;
    workload.is_bound_by_memory = false;
  }

 private:
  Rivals& products(const Workload& workload) {
    return products_.try_emplace(workload.cost.type, &Cost::flops, &Workload::tflops, 0)
        .first->second;
  }

  void by_memory(Workload& workload) {
    if (std::isnan(workload.bandwidth_gbs)) return;
    const Workload* best = streams_.best_for(workload, 0);
    if (best == nullptr) best = streams_.best_for(workload, 2);
    if (best == nullptr) return;
    workload.roofline_share = workload.bandwidth_gbs / best->bandwidth_gbs;
    workload.roof = fmt::format("{} of {} size moves {:.{}f} GB/s", profile_.texts[best->name],
                                streams_.is_same_size(workload, *best) ? "the same" : "a like",
                                best->bandwidth_gbs, best->bandwidth_gbs < 10 ? 1 : 0);
  }

  void by_compute(Workload& workload) {
    constexpr int kAllSmaller = 200;
    const Workload* best = products(workload).best_for(workload, kAllSmaller);
    if (best == nullptr) return;
    workload.roofline_share = workload.tflops / best->tflops;
    workload.roof = fmt::format("{} reaches {:.3g} TFLOP/s on a problem no larger",
                                profile_.texts[best->name], best->tflops);
  }

  const Profile& profile_;
  // One that takes little time may owe its rate to inputs that were left in the cache.
  Rivals streams_{&Cost::bytes, &Workload::bandwidth_gbs, 0.5};
  std::map<std::string, Rivals> products_;  ///< By type.
};

}  // namespace

void place_on_roofline(std::vector<Workload>& workloads, const Profile& profile,
                       const std::optional<Peaks>& peaks) {
  if (peaks) {
    for (Workload& workload : workloads) place_under_peaks(workload, *peaks);
    return;
  }
  BestRates best(workloads, profile);
  for (Workload& workload : workloads) best.place(workload);
}

}  // namespace opgauge
