#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/settings.h"
#include "base/timer.h"
#include "model/gauge.h"
#include "model/profiler_options.h"

namespace opgauge {

struct ImplementationRequest {
  std::string label;
  std::string what;  ///< A back end's name, a file, or a Python function.
  Settings parameters;
};

/// What a ranking is stated in. For one problem, all give the same order.
enum class Metric : uint8_t { kLatency, kTflops, kBandwidth };

inline constexpr std::array<std::string_view, 3> kMetricNames{"latency", "tflops", "bandwidth"};

struct TimingOptions {
  bool cold_cache = false;
  Seconds timeout{60};  ///< For each call.
  Seconds max_time{5};  ///< For each case, while it is not settled.
  uint64_t seed = 42;
  std::optional<Timer> timer;  ///< By default the wall clock on a CPU, and events elsewhere.
  int64_t least_calls = 0;     ///< Timed ones, of each implementation.

  /// A case is settled when every interval is this narrow; without it, when every verdict is clear.
  std::optional<double> precision;
};

/// In place of the relative and the absolute part of the tolerance that opgauge would work out.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;

  bool is_declared() const { return relative || absolute; }
};

/// How the user defines an operator, or feeds a built-in one.
struct Definition {
  std::string reference;            ///< A Python function or a problem file.
  std::vector<std::string> inputs;  ///< Shapes with types, or files.
  Settings arguments;               ///< Keywords for the reference and all that take them.
  std::vector<int64_t> in_place;    ///< Inputs that the results replace.
  bool needs_files = false;
};

struct DeviceOptions {
  std::string name = "cpu";  ///< As torch spells it: "cuda:1".
  bool sync_each_call = true;
  bool pin_memory = false;

  bool is_cpu() const { return name == "cpu"; }
};

struct DiscoveryOptions {
  struct Directory {
    std::string name;  ///< Of the back end.
    std::string path;
  };

  std::vector<Directory> directories{{"aclnn", "mindspeed_ops/api/aclnn"},
                                     {"tilelang", "mindspeed_ops/api/tilelang"},
                                     {"triton", "mindspeed_ops/api/triton"}};
  std::vector<std::string> patterns{"*.py"};
};

struct RetryOptions {
  int64_t most = 0;
  Seconds delay{5};
};

struct CacheOptions {
  bool enabled = false;
  std::string directory;  ///< Empty: the user's cache folder.
  Seconds expiration{3600};
};

/// Every operator is run with every shape and type. An empty list means the default.
struct CompareRequest {  // NOLINT(clang-analyzer-optin.performance.Padding): ordered by topic.
  std::vector<std::string> operators;
  std::vector<std::string> shapes;
  bool short_shapes = false;        ///< Two numbers are a shape of any operator.
  std::vector<std::string> suites;  ///< In place of the shapes: built-in names, or files.
  std::vector<std::string> dtypes;
  std::vector<std::string> default_dtypes;  ///< For cases that nothing else gives a type.
  Definition definition;
  Tolerance tolerance;

  std::vector<ImplementationRequest> implementations;
  std::map<std::string, Settings> default_parameters;  ///< By label or back end.
  bool instances = false;  ///< Also race each of the native kernel's instances.
  bool tuned = true;       ///< `native` takes the stored winner, if it is given no parameters.
  std::vector<std::string> compile_flags;
  std::string python;  ///< Empty: the active environment's.
  DiscoveryOptions discovery;

  DeviceOptions device;
  std::optional<int> threads;
  TimingOptions timing;
  std::optional<Metric> metric;  ///< Rank by this; instances are always ranked.
  std::vector<Gauge> gauges;
  bool profile = false;  ///< Also run each implementation under the profiler.
  ProfilerOptions profiler;

  bool continue_on_error = false;
  RetryOptions retries;
  CacheOptions cache;
  std::optional<Seconds> time_limit;  ///< A call that takes longer trips the gate.
};

}  // namespace opgauge
