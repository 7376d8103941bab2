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
  Rivals(double Cost::* amount, double Workload::* rate) : amount_(amount), rate_(rate) {}

  void enter(const Workload& workload) {
    if (workload.*rate_ > 0) classes_[class_of(workload)].push_back(&workload);
  }

  /// One that takes little of its class's time may owe its rate to inputs left in the cache.
  void choose() {
    for (const auto& [size, members] : classes_) {
      const Workload* best = std::ranges::max(members, {}, &Workload::time);
      const Nanos least_time = best->time / 2;
      for (const Workload* member : members) {
        if (member->time >= least_time && member->*rate_ > best->*rate_) best = member;
      }
      best_[size] = best;
    }
  }

  /// Of its own class of size and some below it, which are slower if anything.
  const Workload* best_for(const Workload& workload, int classes_below) const {
    const int own = class_of(workload);
    const Workload* best = nullptr;
    for (auto at = best_.lower_bound(own - classes_below); at != best_.upper_bound(own); ++at) {
      if (best == nullptr || at->second->*rate_ > best->*rate_) best = at->second;
    }
    return best;
  }

  bool is_same_size(const Workload& a, const Workload& b) const {
    return class_of(a) == class_of(b);
  }

 private:
  /// Classes are a factor of the square root of two apart.
  int class_of(const Workload& workload) const {
    return static_cast<int>(std::lround(2 * std::log2(workload.cost.*amount_)));
  }

  double Cost::* amount_;
  double Workload::* rate_;
  std::map<int, std::vector<const Workload*>> classes_;
  std::map<int, const Workload*> best_;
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
    return products_.try_emplace(workload.cost.type, &Cost::flops, &Workload::tflops).first->second;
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
    workload.roof = fmt::format("a {} that is no larger reaches {:.3g} TFLOP/s",
                                profile_.texts[best->name], best->tflops);
  }

  const Profile& profile_;
  Rivals streams_{&Cost::bytes, &Workload::bandwidth_gbs};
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
