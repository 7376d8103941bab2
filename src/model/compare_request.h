#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/settings.h"
#include "base/timer.h"
#include "model/gauge.h"
#include "model/profiler_options.h"
#include "model/spread.h"
#include "model/top.h"

namespace opgauge {

/// A whole tree of a repository, as it was at a commit.
struct Checkout {
  std::string commit;
  std::string folder;
  std::string work_tree;
};

struct ImplementationRequest {
  std::string label;
  std::string what;  ///< A back end's name, a file, or a Python function.
  Settings parameters;
  std::optional<Checkout> checkout;  ///< That `what` lies in, once "git:REF:PATH" is resolved.
};

/// With both, the two passes are timed together, as one training step.
enum class Pass : uint8_t { kForward, kBackward, kBoth };

inline constexpr std::array<std::string_view, 3> kPassNames{"forward", "backward", "both"};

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

  bool check_only = false;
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
  std::vector<Pass> passes;
  std::vector<std::string> no_gradient;  ///< Inputs, by name or position.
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

struct GateOptions {
  std::optional<double> slowdown;  ///< The most that is allowed over the baseline's time: 0.02.
  bool fails_if_unclear = false;
};

struct CandidateOptions {
  std::string directory;
  bool resumes = true;
  std::optional<int64_t> memory_bytes;  ///< For each. By default half of what is available.
  std::optional<Seconds> time;          ///< For each, in all. By default five times the timeout.
};

struct Projection;

/// A profile to take the cases from.
struct ProfileChoice {
  std::string path;
  Top top;
  bool follows_device = true;  ///< Run on the profile's kind of device, if this machine has one.
  bool is_for_native = false;  ///< Take only what has a native kernel.
  std::shared_ptr<const Projection> work;  ///< All that it holds, once it is read.

  bool is_given() const { return !path.empty(); }
};

/// Whether the operator is one of torch's, which is called as its shape spells out.
inline bool is_replayed(std::string_view op) { return op.starts_with("aten::"); }

/// Every operator is run with every shape and type. An empty list means the default.
struct CompareRequest {  // NOLINT(clang-analyzer-optin.performance.Padding): ordered by topic.
  std::vector<std::string> operators;
  std::vector<std::string> shapes;
  bool short_shapes = false;        ///< Two numbers are a shape of any operator.
  std::vector<std::string> suites;  ///< In place of the shapes: built-in names, or files.
  ProfileChoice from;               ///< Likewise.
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
  GateOptions gate;
  CandidateOptions candidates;
  std::optional<Shard> shard;
  bool dry_run = false;

  bool names_a_problem() const {
    return !operators.empty() || !suites.empty() || from.is_given() ||
           !definition.reference.empty();
  }
};

}  // namespace opgauge
