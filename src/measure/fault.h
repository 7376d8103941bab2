#pragma once

#include <stdexcept>
#include <string>

#include "model/compare_result.h"

namespace opgauge {

/// Ends one implementation's part in a case. The others go on.
class Fault : public std::runtime_error {
 public:
  Fault(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace opgauge
