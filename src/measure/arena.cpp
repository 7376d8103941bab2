#include "measure/arena.h"

#include <algorithm>

#include "base/affinity.h"
#include "measure/problem_judge.h"

namespace opgauge {
namespace {

/// As its allocator would give. Libraries take slower kernels for less.
int64_t alignment_on(const DeviceOptions& device) { return device.is_cpu() ? 64 : 256; }

}  // namespace

Arena::Arena(Device& device, const Exam& exam, const RaceSettings& settings, uint64_t judge_seed,
             int64_t spare_bytes)
    : exam_(exam),
      workspace_(device, exam, alignment_on(settings.device)),
      problem_{.op = exam.signature.op,
               .inputs = workspace_.inputs(),
               .outputs = workspace_.outputs(),
               .attributes = exam.signature.attributes_with_shape(),
               .threads = settings.threads,
               .timer = settings.timing.timer.value_or(Timer::kWall),
               .sync_each_call = !settings.device.is_cpu() && settings.device.sync_each_call,
               .definition = exam.definition,
               .device = settings.device.name,
               .pin_memory = settings.device.pin_memory},
      judge_(appoint_judge(settings, judge_seed, spare_bytes)),
      checker_(judge_, workspace_),
      track_{device,
             workspace_,
             checker_,
             problem_,
             settings.timing,
             !exam.problem,
             Random(~settings.timing.seed),
             ClockWatch(settings.metering.clocks)} {}

Judge& Arena::appoint_judge(const RaceSettings& settings, uint64_t seed, int64_t spare_bytes) {
  if (exam_.start_oracle) {
    oracle_ = std::make_unique<Oracle>(exam_, workspace_, problem_, settings.timing.timeout);
    workspace_.draw = [this](int64_t number) { oracle_->draw(number); };
  }
  if (!exam_.problem) return *oracle_;
  own_judge_ = std::make_unique<ProblemJudge>(exam_, workspace_, seed, spare_bytes);
  return *own_judge_;
}

void Arena::audit(std::span<Lane> lanes, const Batch& call, Random& random) {
  constexpr Seconds kSlowCall{2};
  // The same addresses with other values, which the sliding would seldom bring about.
  if (!exam_.values_are_given) {
    workspace_.refill(random.next(), call.calls());
    for (Lane& lane : lanes) {
      if (lane.first_call() < kSlowCall) lane.run_audit(call);
    }
  }
  for (const Trial& trial : exam_.trials) {
    if (std::ranges::none_of(lanes, &Lane::is_racing)) break;
    workspace_.refill(random.next(), call.calls(), &trial);
    for (Lane& lane : lanes) lane.run_audit(call);
  }
}

std::optional<double> Arena::clock_share() const {
  return problem_.device == "cpu" ? track_.device.clock_share() : track_.clocks.latest_share();
}

void Arena::report_files() {
  if (oracle_) exam_.on_files(oracle_->loaded_files());
}

std::vector<int> coordinator_cpus(const RaceSettings& settings) {
  return settings.cpus.empty() ? allowed_cpus() : std::vector{settings.cpus.front()};
}

}  // namespace opgauge
