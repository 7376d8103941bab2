#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "advise/advise.h"
#include "advise/study.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

namespace opgauge {
namespace {

/// A change within this share is none.
constexpr double kSame = 0.02;

/// How the two profiles' tasks are known to be the same work. The first that both can give is used.
enum class Match : uint8_t { kOperator, kPlainOperator, kKernel, kKind };
constexpr std::array kMatchNames{"operator", "operator, across vendors", "kernel name",
                                 "kind of kernel, across vendors"};

struct Sample {
  double count = 0;
  double time = 0;
  double variance = 0;  ///< Of `time`, from the spread of like calls.
};

struct Line {
  std::array<Sample, 2> sides;
};

using Lines = std::map<std::pair<std::string, std::string>, Line>;

struct Side {
  explicit Side(const Capture& capture) : studies(study_devices(capture, std::nullopt)) {
    double time = 0;
    std::set<int32_t> step_ids;
    for (const Study& study : studies) {
      const Profile& profile = *study.device.profile;
      vendor = profile.vendor;
      for (const Task& task : study.device.tasks) {
        if (task.step != kNone) step_ids.insert(task.step);
        if (task.work != Work::kCompute) continue;
        const auto duration = static_cast<double>(task.duration);
        time += duration;
        typed += task.type != 0 ? duration : 0;
        shaped += profile.signatures[task.signature].input_shapes != 0 ? duration : 0;
      }
    }
    typed /= std::max(1.0, time);
    shaped /= std::max(1.0, time);
    steps = step_ids.size();
  }

  std::vector<Study> studies;
  Vendor vendor = Vendor::kUnknown;
  double typed = 0;   ///< The share of compute whose operator is known.
  double shaped = 0;  ///< And whose shapes are.
  size_t steps = 0;
  double scale = 1;
};

Match choose_match(const Side& a, const Side& b) {
  const bool are_typed = std::min(a.typed, b.typed) >= 0.5;
  if (a.vendor != b.vendor) return are_typed ? Match::kPlainOperator : Match::kKind;
  return are_typed ? Match::kOperator : Match::kKernel;
}

std::string name_for(Match match, const Profile& profile, const Group& group,
                     const Workload& workload) {
  if (match == Match::kKernel) return std::string(profile.texts[group.name]);
  const std::string_view name = profile.texts[workload.name];
  if (match == Match::kOperator) return std::string(name);
  const Kind kind =
      match == Match::kKind || workload.kind == Kind::kOther ? group.kind : workload.kind;
  const bool is_family = workload.kind == Kind::kMatmul || workload.kind == Kind::kConvolution ||
                         workload.kind == Kind::kAttention || workload.kind == Kind::kCommunication;
  if (match == Match::kKind || is_family || group.type == 0) return std::string(name_of(kind));
  return plain_name(name);
}

std::string shapes_for(Match match, const Profile& profile, const Workload& workload) {
  const Cost& cost = workload.cost;
  std::vector<Operand> inputs = Operands(profile, profile.signatures[workload.signature]).inputs;
  if (match == Match::kPlainOperator) {
    if (cost.m > 0) {
      return fmt::format("{}{:.0f}x{:.0f}x{:.0f}",
                         cost.batch > 1 ? fmt::format("{:.0f} of ", cost.batch) : "", cost.m,
                         cost.n, cost.k);
    }
    // Vendors pass different weights and workspaces, but the same first input.
    inputs.resize(std::min<size_t>(1, inputs.size()));
  }
  return describe_shapes(inputs);
}

/// By group, the variance of its total. Calls of unknown shapes differ by more than noise.
std::vector<double> variances_of(const Study& study) {
  std::vector<double> squares(study.groups.all.size());
  for (size_t row = 0; row < study.device.tasks.size(); ++row) {
    const Task& task = study.device.tasks[row];
    if (study.device.profile->signatures[task.signature].input_shapes == 0) continue;
    const Total& total = study.groups.all[study.groups.of_task[row]].total;
    const double mean = static_cast<double>(total.whole) / static_cast<double>(total.count);
    squares[study.groups.of_task[row]] +=
        std::pow(static_cast<double>(task.duration) - mean * task.count, 2);
  }
  return squares;
}

void add_side(const Side& side, size_t which, Match match, bool by_shape, Lines& operators,
              Lines& shapes, Line& total) {
  for (const Study& study : side.studies) {
    const Profile& profile = *study.device.profile;
    const std::vector<double> variances = variances_of(study);
    std::vector<bool> is_counted(study.groups.workloads.size());
    for (size_t index = 0; index < study.groups.all.size(); ++index) {
      const Group& group = study.groups.all[index];
      const Workload& workload = study.groups.workloads[group.workload];
      if (group.kind == Kind::kCopy && !profile.texts[group.name].starts_with("__amd")) continue;
      const bool by_call = match == Match::kOperator || match == Match::kPlainOperator;
      const int64_t count = !by_call                     ? group.total.count
                            : is_counted[group.workload] ? 0
                                                         : workload.calls;
      is_counted[group.workload] = true;
      const auto add = [&](Line& line) {
        line.sides[which].count += side.scale * static_cast<double>(count);
        line.sides[which].time += side.scale * static_cast<double>(group.total.time());
        line.sides[which].variance += side.scale * side.scale * variances[index];
      };
      const std::string name = name_for(match, profile, group, workload);
      add(total);
      add(operators[{name, ""}]);
      if (by_shape && match != Match::kKind)
        add(shapes[{name, shapes_for(match, profile, workload)}]);
    }
  }
}

/// A change must stand out from the spread of the calls, by three standard errors.
std::string verdict_of(const Sample& before, const Sample& after) {
  if (before.count == 0 && before.time == 0)
    return after.count == 0 && after.time == 0 ? "same" : "new";
  if (after.count == 0 && after.time == 0) return "gone";
  const double difference = after.time - before.time;
  if (std::abs(difference) <= kSame * before.time) return "same";
  if (std::abs(difference) < 3 * std::sqrt(before.variance + after.variance)) return "unclear";
  return difference > 0 ? "slower" : "faster";
}

Change change_of(const std::string& name, const std::string& shapes, const Line& line) {
  const auto& [before, after] = line.sides;
  return {name,
          short_name(name),
          shapes,
          {before.count, before.time},
          {after.count, after.time},
          verdict_of(before, after)};
}

std::vector<Change> ranked(const Lines& lines) {
  std::multimap<double, Change> by_size;
  for (const auto& [key, line] : lines) {
    Change change = change_of(key.first, key.second, line);
    by_size.emplace(-std::abs(change.difference()), std::move(change));
  }
  std::vector<Change> changes;
  changes.reserve(by_size.size());
  for (auto& [size, change] : by_size) changes.push_back(std::move(change));
  return changes;
}

std::vector<Change> parts_of(const std::array<Side, 2>& sides) {
  constexpr std::array<std::pair<const char*, int64_t Breakdown::*>, 5> kParts{
      {{"span", &Breakdown::span},
       {"compute", &Breakdown::compute},
       {"exposed communication", &Breakdown::communication_exposed},
       {"copies", &Breakdown::copies},
       {"idle", &Breakdown::idle}}};
  std::vector<Change> parts;
  for (const auto& [name, member] : kParts) {
    Line line;
    for (size_t which = 0; which < sides.size(); ++which) {
      if (sides[which].studies.empty()) return {};
      for (const Study& study : sides[which].studies) {
        if (!study.trust.has_timeline) return {};
        line.sides[which].time +=
            sides[which].scale * static_cast<double>(study.timeline.whole.*member);
      }
    }
    parts.push_back(change_of(name, "", line));
  }
  return parts;
}

/// Profiles of different lengths are compared by the step, and by the device.
std::string put_on_one_scale(Side& a, Side& b) {
  std::vector<std::string> units;
  if (a.steps != b.steps && std::min(a.steps, b.steps) > 0) {
    for (Side* side : {&a, &b}) side->scale /= static_cast<double>(side->steps);
    units.emplace_back("step");
  }
  if (a.studies.size() != b.studies.size() && std::min(a.studies.size(), b.studies.size()) > 0) {
    for (Side* side : {&a, &b}) side->scale /= static_cast<double>(side->studies.size());
    units.emplace_back("device");
  }
  return units.empty() ? "" : "per " + join_with_and(units);
}

void apply_gate(double allowed, bool gates_operators, Diff& diff) {
  for (const Caveat& caveat : diff.caveats) {
    const bool spoils = caveat.severity == Caveat::Severity::kBroken ||
                        caveat.kind == "cut-short" || caveat.kind == "impossible-overlap" ||
                        caveat.kind == "unreadable-files";
    if (spoils)
      throw InputError(fmt::format("cannot gate on '{}': {}", caveat.file, caveat.message));
  }
  if (std::min(diff.total.before.time, diff.total.after.time) == 0) {
    throw InputError(fmt::format("cannot gate on '{}': it holds no time",
                                 (diff.total.before.time == 0 ? diff.before : diff.after).path));
  }
  const auto check = [&](const Change& change) {
    if (change.difference() <= allowed * change.before.time) return;
    diff.gate_failures.push_back(fmt::format("{} is {} slower", change.label,
                                             share_text(change.difference() / change.before.time)));
  };
  check(diff.total);
  for (const Change& change : diff.operators) {
    const bool matters = change.difference() > 0.001 * diff.total.before.time;
    if (gates_operators && matters && change.before.time > 0 && change.verdict != "unclear")
      check(change);
  }
}

}  // namespace

Diff compare_captures(const Capture& before, const Capture& after, const DiffRequest& request) {
  std::array sides{Side(before), Side(after)};
  const Match match = choose_match(sides[0], sides[1]);
  Diff diff{.before = source_of(before),
            .after = source_of(after),
            .matched_by = kMatchNames[static_cast<size_t>(match)],
            .scale = put_on_one_scale(sides[0], sides[1]),
            .parts = parts_of(sides),
            .caveats = caveats_of(before, sides[0].studies),
            .slowdown_allowed = request.slowdown_allowed};
  for (Caveat& caveat : caveats_of(after, sides[1].studies))
    diff.caveats.push_back(std::move(caveat));
  const bool by_shape = std::min(sides[0].shaped, sides[1].shaped) > 0;
  Lines operators;
  Lines shapes;
  Line total;
  for (size_t which = 0; which < sides.size(); ++which) {
    add_side(sides[which], which, match, by_shape, operators, shapes, total);
  }
  diff.total = change_of("the total", "", total);
  diff.operators = ranked(operators);
  diff.shapes = ranked(shapes);
  if (request.slowdown_allowed)
    apply_gate(*request.slowdown_allowed, request.gates_operators, diff);
  return diff;
}

}  // namespace opgauge
