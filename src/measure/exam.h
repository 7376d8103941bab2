#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/worker.h"
#include "ops/problem.h"
#include "tensor/random_fill.h"
#include "tensor/variation.h"

namespace opgauge {

struct InputRule {
  std::optional<ValueRange> values;  ///< If they are random.

  /// How its values may change from call to call, where they cannot slide.
  bool rolls = true;
  bool scales = false;

  bool writable = false;
};

/// Other values to check on, which are never timed.
struct Trial {
  std::string name;                   ///< Follows "with".
  std::vector<Variation> variations;  ///< By input.
};

/// All that a race must know of a case: its tensors, their values, and who judges the outputs.
struct Exam {
  Signature signature;
  std::vector<InputRule> inputs;
  std::vector<std::optional<size_t>> replaces;  ///< By output: the input whose place it takes.
  std::vector<Trial> trials;
  Tolerance tolerance;

  /// The judge. Without one, the oracle is: a worker that runs the user's reference.
  std::shared_ptr<const Problem> problem;
  WorkerStarter start_oracle;
  FileSink on_files = ignore_files;
  std::string definition;         ///< For Python's workers.
  bool values_are_given = false;  ///< By the oracle, from files or a problem's own generator.
  bool outputs_may_be_views = false;
  Pass pass = Pass::kForward;
  int64_t keepable_bytes = 0;  ///< Of right outputs, if the oracle will meet the same values again.

  /// Random values, judged by the problem's own reference.
  static Exam of(std::shared_ptr<const Problem> problem);

  /// Lets those inputs be overwritten. The first takes the place of the first output, and so on,
  /// wherever the two are alike. Throws InputError.
  void declare_in_place(const std::vector<int64_t>& positions);

  /// Whether inputs are written anew before each call. Otherwise they slide.
  bool rewrites() const;
};

}  // namespace opgauge
