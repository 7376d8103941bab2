#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/settings.h"

namespace opgauge {

struct ImplementationRequest {
  std::string label;
  std::string what;  ///< A built-in back end's name, or a file.
  Settings parameters;
};

struct TimingOptions {
  bool cold_cache = false;
  Seconds timeout{60};  ///< For each call.
  Seconds max_time{5};  ///< For each case, while a verdict is unclear.
  uint64_t seed = 42;
};

/// Every operator is run with every shape and type. An empty list means the default.
struct CompareRequest {
  std::vector<std::string> operators;
  std::vector<std::string> shapes;
  std::vector<std::string> dtypes;
  std::vector<ImplementationRequest> implementations;
  std::vector<std::string> compile_flags;
  std::optional<int> threads;
  TimingOptions timing;
  bool continue_on_error = false;
};

}  // namespace opgauge
