#pragma once

#include "base/error.h"
#include "measure/judge.h"
#include "measure/workspace.h"

namespace opgauge {

/// The user's reference failed, or ran out of memory. That is no implementation's fault.
class ReferenceFailure : public InputError {
 public:
  using InputError::InputError;
};

/// The coordinator's end of the worker that runs a user's reference and draws given values. The
/// right outputs exist only in that process. Every method throws ReferenceFailure.
class Oracle : public Judge {
 public:
  /// `timeout` is for one call of an implementation.
  Oracle(const Exam& exam, const Workspace& workspace, const Prepare& problem, Seconds timeout);

  void draw(int64_t number);
  std::optional<Discrepancy> examine(const Evidence& evidence) override;
  std::optional<Discrepancy> sample(const Evidence& evidence) override;
  std::vector<std::string> loaded_files() { return ask(Inspect{}).files; }

 private:
  Reply ask(const Order& order);

  const Exam& exam_;
  const Workspace& workspace_;
  Seconds limit_;
  std::unique_ptr<Worker> worker_;
};

/// The time that an oracle gets for one answer, for which it runs the reference several times.
inline Seconds oracle_limit(Seconds timeout) { return 20 * setup_limit(timeout); }

}  // namespace opgauge
