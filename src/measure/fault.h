#pragma once

#include <stdexcept>
#include <string>

#include "model/compare_result.h"

namespace opgauge {

/// Ends one implementation's part in a case. The others go on.
class Fault : public std::runtime_error {
 public:
  Fault(Status status, const std::string& message, bool busy = false)
      : std::runtime_error(message), status_(status), busy_(busy) {}

  Status status() const { return status_; }

  /// Whether it may pass, as a busy device does.
  bool is_busy() const { return busy_; }

 private:
  Status status_;
  bool busy_;
};

}  // namespace opgauge
