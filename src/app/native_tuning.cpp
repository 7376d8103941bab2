#include "app/native_tuning.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace opgauge {
namespace {

std::vector<std::string> names_in(const Settings& settings) {
  std::vector<std::string> names;
  names.reserve(settings.size());
  for (const auto& [name, value] : settings) names.push_back(name);
  return names;
}

}  // namespace

tune::Space NativeTuning::space() const {
  const Exam& largest =
      *std::ranges::max_element(exams, {}, [](const Exam& one) { return one.signature.bytes(); });
  const Settings chosen = kernels.plan_for(largest.signature, fixed);
  for (const Exam& exam : exams) {
    if (names_in(kernels.plan_for(exam.signature, {})) == names_in(chosen)) continue;
    throw InputError(fmt::format("--one-kernel: {} and {} run on kernels with other parameters",
                                 exam.signature.shape, largest.signature.shape));
  }
  std::vector<tune::Group> groups;
  for (const std::vector<Settings>& alternatives : kernels.tunables_of(largest.signature, fixed)) {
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
  std::vector<std::string> names = names_in(kernels.plan_for(exams.front().signature, {}));
  names.emplace_back("instance");
  return names;
}

std::vector<Settings> NativeTuning::plans_for(Settings tuned) const {
  tuned.insert(fixed.begin(), fixed.end());
  std::vector<Settings> plans;
  try {
    for (const Exam& exam : exams) plans.push_back(kernels.plan_for(exam.signature, tuned));
  } catch (const InputError&) {
    return {};
  }
  return plans;
}

std::optional<tune::Point> NativeTuning::default_in(const tune::Space& space) const {
  std::optional<tune::Point> point = space.find(kernels.plan_for(exams.front().signature, {}));
  const std::vector<Settings> untuned = NativeTuning{exams, kernels}.plans_for({});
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
