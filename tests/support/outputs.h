#pragma once

#include <string>
#include <vector>

#include "kernels/cpu/native.h"
#include "ops/operators.h"

namespace opgauge {

using Outputs = std::vector<std::vector<double>>;

/// A float32 problem's outputs from the reference, and then from every native instance, by name.
inline std::vector<std::pair<std::string, Outputs>> all_answers(
    const std::string& op, const std::string& shape,
    const std::vector<std::vector<float>>& tensors) {
  const auto problem = make_problem(find_operator(op), shape, DType::kFloat32);
  const Signature& signature = problem->signature();
  std::vector<const void*> inputs;
  inputs.reserve(tensors.size());
  for (const auto& tensor : tensors) inputs.push_back(tensor.data());

  std::vector<std::pair<std::string, Outputs>> answers{{"reference", {}}};
  for (const TensorSpec& spec : signature.outputs) {
    std::vector<Expected> all(spec.elements());
    problem->expect_all(inputs, answers[0].second.size(), all);
    auto& values = answers[0].second.emplace_back();
    for (const Expected& one : all) values.push_back(one.value);
  }
  const cpu::KernelSet& kernels = cpu::kernels_for(best_isa());
  for (const cpu::Instance& instance :
       cpu::instances_of(op, signature.shape, {kernels, DType::kFloat32})) {
    Outputs raw;
    std::vector<void*> outputs;
    outputs.reserve(signature.outputs.size());
    for (const TensorSpec& spec : signature.outputs)
      outputs.push_back(raw.emplace_back(spec.elements()).data());
    cpu::make_kernel(op, signature.shape, {kernels, DType::kFloat32, 1, instance.parameters})
        ->run(inputs, outputs);
    Outputs& values = answers.emplace_back(instance.name(), raw).second;
    for (size_t output = 0; output < raw.size(); ++output) {
      for (int64_t i = 0; i < std::ssize(raw[output]); ++i) {
        values[output][i] = load_element(signature.outputs[output].dtype, outputs[output], i);
      }
    }
  }
  return answers;
}

}  // namespace opgauge
