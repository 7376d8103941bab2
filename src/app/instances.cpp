#include "app/instances.h"

#include <algorithm>

#include "app/native_kernels.h"

namespace opgauge {

CaseResult race_instances(Device& device, const Exam& exam, std::vector<Contender> others,
                          const Contender& native, const RaceSettings& settings) {
  const std::vector<NativeKernels::Instance> instances =
      NativeKernels(settings.device, settings.threads).instances_of(exam.signature);
  if (instances.empty()) others.push_back(native);  // It will say why it has none.
  const size_t first = others.size();
  for (const NativeKernels::Instance& instance : instances) {
    Contender contender = native;
    contender.label = instance.name;
    contender.parameters = {{"instance", instance.name}};
    while (std::ranges::count(others, contender.label, &Contender::label) > 0) {
      contender.label.insert(0, "native:");
    }
    others.push_back(std::move(contender));
  }
  CaseResult result = run_race(device, exam, others, settings);
  for (size_t i = 0; i < instances.size(); ++i) {
    result.results[first + i].instance = {instances[i].block_shape, i == 0};
  }
  return result;
}

}  // namespace opgauge
