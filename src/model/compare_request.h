#pragma once

#include <array>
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

/// What a ranking is stated in. For one problem, all give the same order.
enum class Metric : uint8_t { kLatency, kTflops, kBandwidth };

inline constexpr std::array<std::string_view, 3> kMetricNames{"latency", "tflops", "bandwidth"};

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
  std::vector<std::string> suites;  ///< In place of the shapes: built-in names, or files.
  std::vector<std::string> dtypes;
  std::vector<ImplementationRequest> implementations;
  bool instances = false;        ///< Also race each of the native kernel's instances.
  std::optional<Metric> metric;  ///< Rank by this; instances are always ranked.
  std::vector<std::string> compile_flags;
  std::optional<int> threads;
  TimingOptions timing;
  bool continue_on_error = false;
};

}  // namespace opgauge
