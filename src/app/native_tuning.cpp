#include "app/native_tuning.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/cpu/native.h"
#include "kernels/cpu/tunables.h"

namespace opgauge {
namespace {

cpu::KernelRequest request_for(const Exam& exam, int threads, const Settings& parameters) {
  return {cpu::kernels_for(selected_isa()), exam.signature.dtype, threads, parameters};
}

std::vector<std::string> names_in(const Settings& settings) {
  std::vector<std::string> names;
  names.reserve(settings.size());
  for (const auto& [name, value] : settings) names.push_back(name);
  return names;
}

}  // namespace

Settings NativeTuning::plan_for(const Exam& exam, const Settings& parameters) const {
  const Signature& signature = exam.signature;
  return cpu::family_of(signature.op, signature.shape, request_for(exam, threads, parameters))
      .chosen;
}

tune::Space NativeTuning::space() const {
  const Exam& largest =
      *std::ranges::max_element(exams, {}, [](const Exam& one) { return one.signature.bytes(); });
  const Settings chosen = plan_for(largest, fixed);
  for (const Exam& exam : exams) {
    if (names_in(plan_for(exam, {})) == names_in(chosen)) continue;
    throw InputError(fmt::format("--one-kernel: {} and {} run on kernels with other parameters",
                                 exam.signature.shape, largest.signature.shape));
  }
  std::vector<tune::Group> groups;
  for (const cpu::Alternatives& alternatives : cpu::tunables_of(
           largest.signature.op, largest.signature.shape, request_for(largest, threads, fixed))) {
    tune::Group& group = groups.emplace_back(tune::Group{names_in(alternatives.front())});
    for (const Settings& alternative : alternatives) {
      std::vector<std::string>& row = group.rows.emplace_back();
      for (const auto& [name, value] : alternative) {
        row.push_back(fixed.contains(name) ? chosen.at(name) : value);
      }
    }
  }
  return {tune::Axes(groups), {}};
}

std::vector<std::string> NativeTuning::parameter_names() const {
  std::vector<std::string> names = names_in(plan_for(exams.front(), {}));
  names.emplace_back("instance");
  return names;
}

std::vector<Settings> NativeTuning::plans_for(Settings tuned) const {
  tuned.insert(fixed.begin(), fixed.end());
  std::vector<Settings> plans;
  try {
    for (const Exam& exam : exams) plans.push_back(plan_for(exam, tuned));
  } catch (const InputError&) {
    return {};
  }
  return plans;
}

std::optional<tune::Point> NativeTuning::default_in(const tune::Space& space) const {
  std::optional<tune::Point> point = space.find(plan_for(exams.front(), {}));
  const std::vector<Settings> untuned = NativeTuning{exams, threads}.plans_for({});
  if (point && plans_for(space.axes().settings_of(*point)) != untuned) point.reset();
  return point;
}

void NativeTuning::store_winner(Winners& winners, const std::optional<Settings>& earlier,
                                TuneRun& run) const {
  constexpr double kAsFast = 0.98;
  const Finalist* best = run.finalist_for(run.best);
  if (best == nullptr || !best->speedup || best->speedup->estimate < kAsFast) return;
  const double gain = best->speedup->estimate;
  if (std::ranges::any_of(run.finalists, [&](const Finalist& one) {
        return one.parameters == earlier && one.speedup && one.speedup->estimate > gain;
      })) {
    run.warnings.emplace_back("The winner that was stored before ran ahead, and stays.");
    return;
  }
  Settings parameters = best->parameters;
  parameters.insert(fixed.begin(), fixed.end());
  for (size_t i = 0; i < exams.size(); ++i) {
    if (best->speedups.at(i) >= kAsFast)
      run.is_stored = winners.keep(exams[i].signature, parameters);
  }
}

}  // namespace opgauge
