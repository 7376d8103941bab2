#pragma once

#include <vector>

#include "base/random.h"
#include "measure/judge.h"
#include "measure/workspace.h"

namespace opgauge {

/// Judges by a built-in operator's own reference.
class ProblemJudge : public Judge {
 public:
  /// It keeps a whole reference for the next implementation only if that fits in `spare_bytes`.
  /// Otherwise it compares each piece as it computes it.
  ProblemJudge(const Exam& exam, const Workspace& workspace, uint64_t seed, int64_t spare_bytes);

  std::optional<Discrepancy> examine(const Evidence& evidence) override;
  std::optional<Discrepancy> sample(const Evidence& evidence) override;
  void forget() override { kept_.clear(); }

 private:
  std::optional<Discrepancy> examine_output(InputData inputs, size_t output) const;
  std::optional<Discrepancy> sample_output(InputData inputs, size_t output);
  Expected as_declared(Expected expected, DType dtype) const;

  const Problem& problem_;
  Tolerance tolerance_;
  const Workspace& workspace_;
  Random random_;
  std::vector<int> cpus_;
  bool keeps_;
  std::vector<std::vector<Expected>> kept_;
  uint64_t kept_stamp_ = 0;
};

}  // namespace opgauge
