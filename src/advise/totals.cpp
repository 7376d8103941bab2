#include "advise/totals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "profile/link.h"

namespace opgauge {
namespace {

constexpr size_t kMostGaps = 10;
constexpr size_t kMostShapes = 1000;

/// Totals by name across profiles, each of which numbers its texts in its own way.
class Ledger {
 public:
  void add(std::string_view name, const Total& total, std::optional<Kind> kind,
           bool is_suspect = false) {
    Line& line = lines_[name];
    line.total.count += total.count;
    line.total.whole += total.whole;
    line.total.extra_ps += total.extra_ps;
    line.is_suspect |= is_suspect;
    if (!line.kind) line.kind = kind;
  }

  std::vector<OperatorTotal> ranked() const {
    std::vector<OperatorTotal> totals;
    totals.reserve(lines_.size());
    for (const auto& [name, line] : lines_) {
      totals.push_back({std::string(name), short_name(name),
                        std::string(name_of(line.kind ? *line.kind : kind_of(name))),
                        line.total.count, line.total.time(), line.is_suspect});
    }
    std::ranges::sort(totals, [](const OperatorTotal& a, const OperatorTotal& b) {
      return a.total != b.total ? a.total > b.total : a.name < b.name;
    });
    return totals;
  }

 private:
  struct Line {
    Total total;
    std::optional<Kind> kind;
    bool is_suspect = false;
  };

  std::unordered_map<std::string_view, Line> lines_;
};

void add_operators(const std::vector<Study>& studies, Analysis& analysis) {
  Ledger executions;
  Ledger copies;
  Ledger callers;
  Total all;
  for (const Study& study : studies) {
    const Profile& profile = *study.device.profile;
    if (study.device.id == kHostDevice) continue;
    std::vector<bool> is_execution(study.groups.all.size());
    std::vector<bool> is_suspect(study.groups.all.size());
    for (size_t row = 0; row < study.device.tasks.size(); ++row) {
      const Task& task = study.device.tasks[row];
      if (task.is_execution) all.add(task);
      is_execution[study.groups.of_task[row]] = task.is_execution;
      if (study.trust.has_bad_duration[row]) is_suspect[study.groups.of_task[row]] = true;
    }
    for (size_t index = 0; index < study.groups.all.size(); ++index) {
      const Group& group = study.groups.all[index];
      (is_execution[index] ? executions : copies)
          .add(profile.texts[group.name], group.total, group.kind, is_suspect[index]);
      if (is_execution[index] && group.type != 0 && group.type != group.name) {
        callers.add(profile.texts[group.type], group.total, std::nullopt, is_suspect[index]);
      }
    }
  }
  analysis.executions = all.count;
  analysis.total = all.time();
  analysis.operators = executions.ranked();
  analysis.copies = copies.ranked();
  analysis.callers = callers.ranked();
}

std::vector<OperatorTotal> host_operators(const Capture& capture) {
  Ledger ledger;
  for (const auto& profile : capture.profiles) {
    const std::vector<Nanos> own = self_times(*profile);
    for (size_t i = 0; i < own.size(); ++i) {
      ledger.add(profile->texts[profile->operators[i].name], {1, own[i]}, std::nullopt);
    }
  }
  return ledger.ranked();
}

std::optional<double> if_known(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// Devices' rates for one workload are averaged by their time.
void merge(ShapeTotal& shape, const Workload& workload) {
  const auto old = static_cast<double>(shape.of.total);
  const auto added = static_cast<double>(workload.time);
  const auto blend = [&](std::optional<double>& mean, double value) {
    mean = if_known(mean ? (*mean * old + value * added) / (old + added) : value);
  };
  blend(shape.tflops, workload.tflops);
  blend(shape.bandwidth_gbs, workload.bandwidth_gbs);
  blend(shape.roofline_share, workload.roofline_share);
  shape.of.count += workload.calls;
  shape.of.total += workload.time;
  shape.of.is_suspect |= workload.is_suspect;
  if (shape.roof.empty()) shape.roof = workload.roof;
}

std::vector<ShapeTotal> shape_totals(const std::vector<Study>& studies) {
  std::map<std::array<std::string_view, 5>, ShapeTotal> by_key;
  for (const Study& study : studies) {
    const Profile& profile = *study.device.profile;
    const Texts& texts = profile.texts;
    for (const Workload& workload : study.groups.workloads) {
      const CallSignature& signature = profile.signatures[workload.signature];
      if (signature.input_shapes == 0 || workload.kind == Kind::kCopy) continue;
      const std::string_view name = texts[workload.name];
      const auto [entry, is_new] = by_key.try_emplace(
          {name, texts[signature.input_shapes], texts[signature.input_types],
           texts[signature.output_shapes],
           workload.kind == Kind::kConvolution ? texts[signature.arguments] : ""});
      if (is_new) {
        const Operands operands(profile, signature);
        entry->second = {{std::string(name), short_name(name), std::string(name_of(workload.kind))},
                         describe_shapes(operands.inputs),
                         describe_types(operands.inputs)};
      }
      merge(entry->second, workload);
    }
  }
  std::multimap<Nanos, const ShapeTotal*, std::greater<>> ranked;
  for (const auto& [key, shape] : by_key) ranked.emplace(shape.of.total, &shape);
  std::vector<ShapeTotal> shapes;
  for (const auto& [time, shape] : ranked) {
    if (shapes.size() < kMostShapes) shapes.push_back(*shape);
  }
  return shapes;
}

void add_gaps(const Study& study, DeviceSummary& summary) {
  const Profile& profile = *study.device.profile;
  std::array<Nanos, kCauseNames.size()> idle{};
  for (const Gap& gap : study.timeline.gaps) idle[static_cast<size_t>(gap.cause)] += gap.duration;
  for (size_t cause = 0; cause < idle.size(); ++cause) {
    if (idle[cause] > 0) summary.idle_by_cause[std::string(kCauseNames[cause])] = idle[cause];
  }
  std::vector<Gap> longest(std::min(kMostGaps, study.timeline.gaps.size()));
  const auto rank = [](const Gap& gap) { return std::pair(-gap.duration, gap.start); };
  std::ranges::partial_sort_copy(study.timeline.gaps, longest, {}, rank, rank);
  const Nanos first =
      std::ranges::upper_bound(study.device.tasks, kNoTime, {}, &Task::start)->start;
  for (const Gap& gap : longest) {
    summary.longest_gaps.push_back(
        {gap.start - first, gap.duration, std::string(kCauseNames[static_cast<size_t>(gap.cause)]),
         short_name(profile.texts[profile.operator_of(study.device.tasks[gap.task])])});
  }
}

std::vector<StepSummary> steps_of(const Study& study) {
  std::map<int32_t, Total> totals;
  for (const Step& step : study.device.profile->steps) totals[step.id];
  auto current = totals.end();
  for (const Task& task : study.device.tasks) {
    if (task.step == kNone) continue;
    if (current == totals.end() || current->first != task.step)
      current = totals.try_emplace(task.step).first;
    if (task.is_execution) current->second.add(task);
  }
  std::vector<StepSummary> steps;
  for (const auto& [id, total] : totals) {
    StepSummary& step = steps.emplace_back(StepSummary{id, total.count, total.time()});
    const auto timed = study.timeline.steps.find(id);
    if (timed != study.timeline.steps.end()) step.breakdown = timed->second;
  }
  return steps;
}

DeviceSummary summary_of(const Study& study) {
  const DevicePart& device = study.device;
  DeviceSummary summary{.label = device.label,
                        .file = device.profile->files[0],
                        .id = device.id,
                        .rank = device.profile->rank,
                        .chip = device.chip().name,
                        .roofline = study.peaks ? study.peaks->name : "",
                        .compute_total = study.total_of(Work::kCompute),
                        .steps = steps_of(study),
                        .communication_total = study.total_of(Work::kCommunication),
                        .peer_wait_method = study.peer_wait_method,
                        .straggling = study.straggling};
  Total total;
  for (const Task& task : device.tasks) {
    if (!task.is_execution) continue;
    total.add(task);
    summary.linked += task.type != 0 ? task.count : 0;
  }
  summary.executions = total.count;
  summary.total = total.time();
  for (const Nanos wait : study.peer_wait) summary.peer_wait += wait;
  if (study.trust.has_timeline) {
    summary.breakdown = study.timeline.whole;
    add_gaps(study, summary);
  }
  return summary;
}

}  // namespace

void add_totals(const Capture& capture, const std::vector<Study>& studies, Analysis& analysis) {
  add_operators(studies, analysis);
  analysis.host_operators = host_operators(capture);
  analysis.shapes = shape_totals(studies);
  Breakdown together;
  bool all_have_one = !studies.empty();
  for (const Study& study : studies) {
    analysis.devices.push_back(summary_of(study));
    together += study.timeline.whole;
    all_have_one &= study.trust.has_timeline;
  }
  if (all_have_one) analysis.breakdown = together;
}

}  // namespace opgauge
