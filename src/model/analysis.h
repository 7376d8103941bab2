#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/caveat.h"
#include "model/tracks.h"

// What `opgauge analyze` found. Times are integer nanoseconds.

namespace opgauge {

struct AnalyzeRequest {
  std::string path;
  std::vector<std::string> rule_files;
  std::string chip;  ///< In place of the name in the profile.
  bool with_tracks = false;
};

struct ProfileSource {
  std::string path;
  std::string format;
  std::string vendor;
  std::vector<std::string> files;
};

/// The span is compute, exposed communication, copies and idle time together.
struct Breakdown {
  int64_t span = 0;
  int64_t compute = 0;
  int64_t communication_exposed = 0;
  int64_t communication_hidden = 0;
  int64_t copies = 0;
  int64_t copies_hidden = 0;
  int64_t idle = 0;

  Breakdown& operator+=(const Breakdown& other) {
    span += other.span;
    compute += other.compute;
    communication_exposed += other.communication_exposed;
    communication_hidden += other.communication_hidden;
    copies += other.copies;
    copies_hidden += other.copies_hidden;
    idle += other.idle;
    return *this;
  }
};

struct GapSummary {
  int64_t start;  ///< From the device's first task.
  int64_t duration;
  std::string cause;
  std::string before;
};

struct StepSummary {
  int64_t id;
  int64_t executions = 0;
  int64_t total = 0;
  std::optional<Breakdown> breakdown;
};

struct DeviceSummary {
  std::string label;
  std::string file;
  int64_t id;
  std::optional<int64_t> rank;
  std::string chip;
  std::string roofline;  ///< The chip whose peaks are used; empty for the profile's best rates.
  int64_t executions = 0;
  int64_t total = 0;
  int64_t compute_total = 0;
  int64_t linked = 0;  ///< Kernels whose operator is known.
  std::optional<Breakdown> breakdown;
  std::map<std::string, int64_t> idle_by_cause;
  std::vector<GapSummary> longest_gaps;
  std::vector<StepSummary> steps;
  int64_t communication_total = 0;
  int64_t peer_wait = 0;
  std::string peer_wait_method;
  std::string straggling;  ///< Why it holds the others back, if it does.

  /// The fields of the whole device, and what its counts, shares and formulas came to.
  std::map<std::string, std::optional<double>> aggregates;
};

struct OperatorTotal {
  std::string name;
  std::string label;  ///< The name, short enough to read.
  std::string kind;
  int64_t count = 0;
  int64_t total = 0;
  bool is_suspect = false;
};

struct ShapeTotal {
  OperatorTotal of;
  std::string shapes;
  std::string types;
  std::optional<double> tflops;
  std::optional<double> bandwidth_gbs;
  std::optional<double> roofline_share;
  std::string roof;
};

struct ConditionTotal {
  std::string id;
  bool is_per_operator = true;
  int64_t matches = 0;
  int64_t evaluable = 0;
};

struct Finding {
  struct Operator {
    OperatorTotal of;
    int64_t recoverable = 0;
    std::string shapes;     ///< Those with the most to recover, which the evidence describes.
    int64_t described = 0;  ///< The calls with those shapes.
    std::string evidence;
    std::map<std::string, double> values;
  };

  std::string rule;
  std::string title;
  std::string estimate;
  std::string advice;
  int64_t recoverable = 0;
  int64_t executions = 0;
  int64_t cannot_tell = 0;
  std::vector<Operator> operators;  ///< The most to recover first; never empty.
  int64_t operator_count = 0;
  std::vector<std::string> devices;
  std::vector<std::string> qualifications;
  std::string command;  ///< One that acts on it, for a shell; if there is any.
};

/// What a rule that made no finding came to.
struct RuleOutcome {
  enum class Kind : uint8_t { kNoMatch, kMinor, kCannotTell, kWithheld };
  static constexpr std::array kKindKeys{"rules_unmatched", "rules_minor", "rules_not_evaluated",
                                        "rules_withheld"};

  std::string rule;
  Kind kind;
  std::string reason;  ///< What to collect, or which fault of the data stopped it.
};

struct Analysis {
  ProfileSource source;
  int64_t executions = 0;
  int64_t total = 0;
  std::vector<Caveat> caveats;  ///< The gravest first.
  std::optional<Breakdown> breakdown;
  std::vector<DeviceSummary> devices;
  std::vector<OperatorTotal> operators;
  std::vector<OperatorTotal> copies;
  std::vector<OperatorTotal> host_operators;  ///< By self time.
  std::vector<OperatorTotal> callers;         ///< The kernels' time by the framework's operator.
  std::vector<ShapeTotal> shapes;
  std::vector<ConditionTotal> conditions;
  std::vector<Finding> findings;
  std::vector<RuleOutcome> other_rules;
  std::optional<Tracks> tracks;  ///< Only if they were asked for.
  bool in_full = false;          ///< Whether the text may exceed a screen.
};

/// A field, a condition or a rule, for `opgauge rules`.
struct RuleEntry {
  std::string id;
  std::string kind;
  std::string summary;
  std::vector<std::pair<std::string, std::string>> details;
};

struct RuleList {
  std::vector<RuleEntry> entries;
  bool is_one = false;  ///< It was asked for by its id.
};

}  // namespace opgauge
