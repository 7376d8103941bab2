#include "measure/exam.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace opgauge {

Exam Exam::of(std::shared_ptr<const Problem> problem) {
  const Signature& signature = problem->signature();
  Exam exam{.signature = signature,
            .inputs = std::vector<InputRule>(signature.inputs.size(), {.scales = true}),
            .replaces = std::vector<std::optional<size_t>>(signature.outputs.size())};
  if (problem->selects()) {
    const auto all = [&](Signs signs) {
      return std::vector<Variation>(signature.inputs.size(), {.signs = signs});
    };
    exam.trials = {{"negative inputs", all(Signs::kNegative)},
                   {"positive inputs", all(Signs::kPositive)}};
  }
  exam.problem = std::move(problem);
  return exam;
}

void Exam::declare_in_place(const std::vector<int64_t>& positions) {
  for (size_t output = 0; output < positions.size(); ++output) {
    const auto position = static_cast<size_t>(positions[output]);
    if (position >= inputs.size()) {
      throw InputError(fmt::format("--in-place {}: the inputs of {} are numbered 0 to {}", position,
                                   signature.op, inputs.size() - 1));
    }
    inputs[position].writable = true;
    if (pass != Pass::kForward || output >= replaces.size() || replaces[output] ||
        std::ranges::count(replaces, position) > 0) {
      continue;
    }
    const TensorSpec& from = signature.inputs[position];
    const TensorSpec& to = signature.outputs[output];
    if (from.dtype == to.dtype && from.shape == to.shape && from.strides == to.strides) {
      replaces[output] = position;
    }
  }
}

bool Exam::rewrites() const {
  return values_are_given || std::ranges::any_of(inputs, &InputRule::writable);
}

}  // namespace opgauge
