#include "app/kernel_subject.h"

#include <algorithm>
#include <set>

#include "base/affinity.h"
#include "base/parallel.h"
#include "measure/screening.h"

namespace opgauge {
namespace {

class KernelSubject : public tune::LiveSubject {
 public:
  KernelSubject(KernelBench bench, const tune::Axes& axes) : bench_(std::move(bench)), axes_(axes) {
    for (size_t i = 0; i < bench_.exams.size(); ++i) {
      screenings_.push_back(std::make_unique<Screening>(bench_.device, bench_.exams[i],
                                                        bench_.settings[i], bench_.exams.size()));
    }
  }

  bool has_own_default() override {
    const Contender contender = bench_.contender_for({});
    return std::ranges::none_of(screenings_, [&](const auto& screening) {
      for (Retrier retrier = bench_.retrier;;) {
        const std::optional<Fault> fault = screening->check(contender);
        if (!retrier.goes_on_after(fault, contender.label)) return fault.has_value();
      }
    });
  }

  std::optional<tune::Point> admit(const tune::Point& point) override {
    if (!bench_.plans_for) return point;
    const std::vector<Settings> plans = bench_.plans_for(axes_.settings_of(point));
    if (plans.empty() || !plans_tried_.insert(plans).second) return std::nullopt;
    const tune::Point truer = axes_.nearest(plans.front(), point);
    return bench_.plans_for(axes_.settings_of(truer)) == plans ? truer : point;
  }

  /// A strategy is blind to the times of these, so they are few.
  size_t lookahead() const override {
    constexpr size_t kMost = 8;
    return bench_.compiles ? std::min(kMost, allowed_cpus().size()) : 1;
  }

  void prepare(std::span<const tune::Point> points) override {
    std::vector<Settings> all;
    all.reserve(points.size());
    for (const tune::Point& point : points) all.push_back(axes_.settings_of(point));
    std::vector<Contender> contenders = load(all);
    prepared_.clear();
    for (size_t i = 0; i < points.size(); ++i) prepared_[points[i]] = std::move(contenders[i]);
  }

  Measurement measure(const tune::Point& point) override {
    const Contender& contender = prepared_.at(point);
    const Seconds start = bench_.device.now();
    Measurement measurement;
    for (const auto& screening : screenings_) {
      const Screening::Outcome outcome = screen(*screening, contender);
      if (outcome.fault) {
        return {.status = outcome.fault->status(),
                .message = outcome.fault->what(),
                .failed_to_compile = bench_.compiles && contender.fault};
      }
      measurement.times_ms.push_back(outcome.time.count() * 1e3);
      measurement.dropped = measurement.dropped || outcome.dropped;
    }
    if (!measurement.dropped) last_full_screening_ = bench_.device.now() - start;
    return measurement;
  }

  void resume(const TuneRun& run) override {
    const auto first = std::ranges::find(
        run.trials, Status::kOk, [](const TuneTrial& one) { return one.measurement.status; });
    if (!run.best || first == run.trials.end()) return;
    const TuneTrial& best = run.trials[*run.best];
    const std::vector<Contender> two = load({settings_of(run.parameters, first->configuration),
                                             settings_of(run.parameters, best.configuration)});
    for (size_t i = 0; i < screenings_.size(); ++i) {
      screenings_[i]->resume(two[0], Seconds(first->measurement.times_ms.at(i) / 1e3), two[1],
                             Seconds(best.measurement.times_ms.at(i) / 1e3));
    }
  }

  Seconds racing_cost(const Measurement& measurement) const override {
    constexpr double kLeastCalls = 40;
    Seconds cost{0};
    for (const double time_ms : measurement.times_ms) cost += Seconds(kLeastCalls * time_ms / 1e3);
    // Where refilling and checking outweigh the calls, the trials have shown that.
    return std::max(cost, 3 * last_full_screening_);
  }

  std::vector<CaseResult> race(std::span<const Finalist> entrants, Seconds max_time) override {
    screenings_.clear();  // Their memory and their pacers.
    std::vector<Settings> all;
    all.reserve(entrants.size());
    for (const Finalist& entrant : entrants) all.push_back(entrant.parameters);
    std::vector<Contender> contenders = load(all);
    for (size_t i = 0; i < entrants.size(); ++i) contenders[i].label = entrants[i].label;
    std::vector<CaseResult> results;
    for (size_t i = 0; i < bench_.exams.size(); ++i) {
      RaceSettings settings = bench_.settings[i];
      settings.timing.max_time = max_time;
      settings.timing.seed += 1;  // Other values than every trial has seen.
      settings.ranks = true;
      results.push_back(run_race(bench_.device, bench_.exams[i], contenders, settings));
      std::ranges::for_each(results.back().warnings, bench_.on_warning);
    }
    return results;
  }

 private:
  Screening::Outcome screen(Screening& screening, const Contender& contender) const {
    for (Retrier retrier = bench_.retrier;;) {
      Screening::Outcome outcome = screening.screen(contender, !bench_.may_start_slowly);
      if (!retrier.goes_on_after(outcome.fault, contender.label)) return outcome;
    }
  }

  std::vector<Contender> load(const std::vector<Settings>& all) const {
    std::vector<Contender> contenders(all.size());
    parallel_for(std::ssize(all), [&](int64_t i) { contenders[i] = bench_.contender_for(all[i]); });
    return contenders;
  }

  KernelBench bench_;
  const tune::Axes& axes_;
  std::vector<std::unique_ptr<Screening>> screenings_;
  std::map<tune::Point, Contender> prepared_;
  std::set<std::vector<Settings>> plans_tried_;
  Seconds last_full_screening_{0};
};

}  // namespace

std::unique_ptr<tune::LiveSubject> make_kernel_subject(KernelBench bench, const tune::Axes& axes) {
  return std::make_unique<KernelSubject>(std::move(bench), axes);
}

}  // namespace opgauge
