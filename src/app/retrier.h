#pragma once

#include <optional>
#include <string_view>

#include "base/log.h"
#include "measure/fault.h"
#include "model/compare_request.h"

namespace opgauge {

/// Counts the retries of one piece of work.
class Retrier {
 public:
  Retrier(const RetryOptions& options, const Log& log) : options_(options), log_(log) {}

  /// False if none is left. Otherwise it warns of `trouble` and waits. Throws Interrupted.
  bool goes_on_after(std::string_view trouble);

  /// The same if the fault is a passing one; `who` met it.
  bool goes_on_after(const std::optional<Fault>& fault, std::string_view who);

 private:
  RetryOptions options_;
  const Log& log_;
  int64_t retries_ = 0;
};

}  // namespace opgauge
