#include "advise/fields.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/large_vector.h"

namespace opgauge {
namespace {

constexpr std::string_view kShapes =
    "shapes (record_shapes=True; on Ascend, --task-time=l1 or Level1)";
constexpr std::string_view kStarts = "a trace with start times";
constexpr std::string_view kTypes = "operator types (on Ascend, --task-time=l1 or Level1)";

double micros(Nanos time) { return static_cast<double>(time) / 1000; }
double text_value(TextId id) { return id != 0 ? id : kUnknown; }
double truth(bool holds) { return holds ? 1 : 0; }

template <typename Value>
Column by_task(const Study& study, const Value& value, const Texts* texts = nullptr) {
  Column column{.texts = texts};
  reserve_large(column.numbers, study.device.tasks.size());
  for (const Task& task : study.device.tasks) column.numbers.push_back(value(task));
  return column;
}

template <TextId Task::* kMember>
Column task_text(const Study& study, Texts&) {
  return by_task(
      study, [](const Task& task) { return text_value(task.*kMember); },
      &study.device.profile->texts);
}

Column by_group(const Study& study, const std::function<double(const Group&)>& value,
                const Texts* texts = nullptr) {
  std::vector<double> values(study.groups.all.size());
  std::ranges::transform(study.groups.all, values.begin(), value);
  Column column{.texts = texts};
  if (std::ranges::all_of(values, [](double one) { return std::isnan(one); })) return column;
  column.numbers = std::move(values);
  column.index = study.groups.of_task;
  return column;
}

template <TextId CallSignature::* kMember>
Column signature_text(const Study& study, Texts&) {
  const Profile& profile = *study.device.profile;
  return by_group(
      study,
      [&](const Group& group) { return text_value(profile.signatures[group.signature].*kMember); },
      &profile.texts);
}

template <auto kMember>
Column of_workload(const Study& study, Texts&) {
  return by_group(
      study, [&](const Group& group) { return study.groups.workloads[group.workload].*kMember; });
}

template <double Cost::* kMember>
Column of_cost(const Study& study, Texts&) {
  return by_group(study, [&](const Group& group) {
    return study.groups.workloads[group.workload].cost.*kMember;
  });
}

Column made_up(const Study& study, Texts& texts,
               const std::function<std::string_view(const Group&)>& text) {
  return by_group(
      study, [&](const Group& group) { return text_value(texts.intern(text(group))); }, &texts);
}

/// NC1HWC0's channels are padded already, so it gives none.
template <char kAxis>
Column image_size(const Study& study, Texts&) {
  const Profile& profile = *study.device.profile;
  return by_group(study, [&](const Group& group) {
    const CallSignature& signature = profile.signatures[group.signature];
    const std::string_view formats = profile.texts[signature.input_formats];
    if (!formats.starts_with("NC") && !formats.starts_with("NH") &&
        !formats.starts_with("FORMAT_N"))
      return kUnknown;
    const Operands operands(profile, signature);
    if (operands.inputs.empty()) return kUnknown;
    const Operand& first = operands.inputs[0];
    std::string_view axes = first.format;
    if (axes.starts_with("NC1HWC0")) axes = "N.HW.";
    const bool is_image = axes == "NCHW" || axes == "NHWC" || axes == "N.HW.";
    const size_t axis = axes.find(kAxis);
    return is_image && first.sizes.size() == axes.size() && axis < axes.size() ? first.sizes[axis]
                                                                               : kUnknown;
  });
}

/// msprof's: from the end of the row before, whichever stream that was on.
Column wait_time(const Study& study, Texts&) {
  Column column = counter_column(study.device, "task_wait_time");
  if (!column.is_uniform() || !study.trust.has_timeline) return column;
  Nanos end = kNoTime;
  return by_task(study, [&](const Task& task) {
    if (!task.is_execution || task.start == kNoTime) return kUnknown;
    const Nanos wait = end == kNoTime ? 0 : std::max<Nanos>(0, task.start - end);
    end = task.start + task.duration;
    return micros(wait);
  });
}

Column by_gap(const Study& study, double otherwise, const std::function<double(const Gap&)>& value,
              const Texts* texts = nullptr) {
  Column column{.texts = texts};
  if (!study.trust.has_timeline) return column;
  reserve_large(column.numbers, study.device.tasks.size());
  column.numbers.assign(study.device.tasks.size(), otherwise);
  for (const Gap& gap : study.timeline.gaps) column.numbers[gap.task] = value(gap);
  return column;
}

Column gap_cause(const Study& study, Texts& texts) {
  std::array<double, kCauseNames.size()> ids{};
  std::ranges::transform(kCauseNames, ids.begin(), [&](auto name) { return texts.intern(name); });
  return by_gap(
      study, ids[0], [&](const Gap& gap) { return ids[static_cast<size_t>(gap.cause)]; }, &texts);
}

Column in_micros(const std::vector<Nanos>& times, double if_none) {
  Column column{.uniform = if_none};
  reserve_large(column.numbers, times.size());
  for (const Nanos time : times) column.numbers.push_back(micros(time));
  return column;
}

/// Visits each task that directly follows another on its stream.
void each_pair(const Study& study, const std::function<void(size_t, size_t)>& visit) {
  std::unordered_map<int32_t, size_t> last;
  for (size_t i = 0; i < study.device.tasks.size(); ++i) {
    const Task& task = study.device.tasks[i];
    // On the host, an operator's views and allocations are tasks too.
    if (task.device == kHostDevice &&
        study.groups.all[study.groups.of_task[i]].kind == Kind::kOther)
      continue;
    const auto [entry, is_new] = last.try_emplace(task.stream, i);
    if (!is_new) visit(std::exchange(entry->second, i), i);
  }
}

/// Calls `value` for each element-wise task that follows another, if that pair recurs.
Column by_fusible_pair(const Study& study, double otherwise,
                       const std::function<double(const Task&, const Task&)>& value,
                       const Texts* texts) {
  constexpr int64_t kFewestRepeats = 6;
  Column column{.texts = texts};
  if (!study.trust.has_timeline) return column;
  std::vector<std::array<size_t, 3>> pairs;
  std::unordered_map<uint64_t, int64_t> repeats;
  each_pair(study, [&](size_t first, size_t second) {
    const Group& a = study.groups.all[study.groups.of_task[first]];
    const Group& b = study.groups.all[study.groups.of_task[second]];
    if (a.kind != Kind::kElementwise || b.kind != Kind::kElementwise) return;
    pairs.push_back({first, second, uint64_t{a.name} << 32 | b.name});
    ++repeats[pairs.back()[2]];
  });
  reserve_large(column.numbers, study.device.tasks.size());
  column.numbers.assign(study.device.tasks.size(), otherwise);
  for (const auto [first, second, key] : pairs) {
    if (repeats[key] < kFewestRepeats) continue;
    column.numbers[second] = value(study.device.tasks[first], study.device.tasks[second]);
  }
  return column;
}

/// Where a task has no more blocks than there are cores, its utilisation gives their number.
Column cube_cores(const Study& study, Texts&) {
  const DevicePart& device = study.device;
  const auto stated = device.chip().properties.find("cube_cores");
  if (stated != device.chip().properties.end() && stated->second > 0)
    return {.uniform = stated->second};
  const auto times = device.counter("aicore_time");
  const auto blocks = device.counter("block_dim");
  const auto shares = device.counter("cube_utilization");
  std::map<double, int64_t> votes;
  for (size_t i = 0; i < std::min({times.size(), blocks.size(), shares.size()}); ++i) {
    const double cores =
        times[i] * blocks[i] * 100 / (micros(device.tasks[i].duration) * shares[i]);
    if (std::isfinite(cores) && cores >= 0.5) ++votes[std::round(cores)];
  }
  const auto most =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return {.uniform = most != votes.end() ? most->first : kUnknown};
}

/// The time in which only the AI CPU, only the cores, or both are busy.
template <int kWhich>
Column unit_time(const Study& study, Texts&) {
  const DevicePart& device = study.device;
  if (!study.trust.has_timeline) return {};
  std::vector<int8_t> units(device.profile->texts.size(), -1);
  const auto unit_of = [&](const Task& task) {
    int8_t& unit = units[task.core];
    if (unit < 0) {
      const std::string_view core = device.profile->texts[task.core];
      unit = core == "AI_CPU" ? 1 : core.starts_with("AI_") || core.starts_with("MIX_") ? 2 : 0;
    }
    return unit;
  };
  const Nanos cpu = busy_time(device, [&](const Task& task) { return unit_of(task) == 1; });
  const Nanos cores =
      cpu > 0 ? busy_time(device, [&](const Task& task) { return unit_of(task) == 2; }) : 0;
  if (cores == 0) return {};
  const Nanos either = busy_time(device, [&](const Task& task) { return unit_of(task) != 0; });
  return {.uniform =
              micros(std::array{either - cores, either - cpu, cpu + cores - either}[kWhich])};
}

Column of_timeline(const Study& study, Nanos Breakdown::* part) {
  return {.uniform = study.trust.has_timeline ? micros(study.timeline.whole.*part) : kUnknown};
}

Column work_of(const Study& study, Texts& texts) {
  return made_up(study, texts, [](const Group& group) {
    return group.kind == Kind::kCommunication || group.kind == Kind::kCopy ? name_of(group.kind)
                                                                           : "compute";
  });
}

using S = const Study&;

const std::vector<BuiltinField> kFields{
    {"op_name", "The task's or the kernel's name", task_text<&Task::name>, kOnNothing, true},
    {"op_type", "Ascend's operator type, or the framework's operator that launched the kernel",
     [](S study, Texts&) {
       return by_group(
           study, [](const Group& group) { return text_value(group.type); },
           &study.device.profile->texts);
     },
     kOnNothing, true, kTypes},
    {"task_type",
     "Ascend's kind of core; for a copy: to device, to host, on device, to peer or fill",
     task_text<&Task::core>, kOnNothing, true, kTypes},
    {"work", "compute, communication or copy", work_of, kOnNothing, true},
    {"kind",
     "By the name: matmul, convolution, attention, norm, pooling, reduction, elementwise, layout, "
     "indexing, optimizer, communication, copy or other",
     [](S study, Texts& texts) {
       return made_up(study, texts, [](const Group& group) { return name_of(group.kind); });
     },
     kOnNothing, true},
    {"input_shapes", "Sizes separated by commas, and tensors by semicolons",
     signature_text<&CallSignature::input_shapes>, kOnNothing, true, kShapes},
    {"input_data_types", "As the vendor spells them", signature_text<&CallSignature::input_types>,
     kOnNothing, true, kShapes},
    {"input_formats", "ND, NCHW, FRACTAL_NZ and so on",
     signature_text<&CallSignature::input_formats>, kOnNothing, true, kShapes},
    {"output_shapes", "Like input_shapes", signature_text<&CallSignature::output_shapes>,
     kOnNothing, true, kShapes},
    {"output_data_types", "Like input_data_types", signature_text<&CallSignature::output_types>,
     kOnNothing, true, kShapes},
    {"output_formats", "Like input_formats", signature_text<&CallSignature::output_formats>,
     kOnNothing, true, kShapes},
    {"op_state", "static or dynamic", signature_text<&CallSignature::state>, kOnNothing, true,
     kShapes},
    {"dtype", "The type that it computes in: float32, tf32, bfloat16 and so on",
     [](S study, Texts& texts) {
       return made_up(study, texts, [&](const Group& group) -> std::string_view {
         return study.groups.workloads[group.workload].cost.type;
       });
     },
     kOnNothing, true, kShapes},
    {"task_duration", "In µs; in a summary, the total of a row's calls",
     [](S study, Texts&) {
       return by_task(study, [](const Task& task) { return micros(task.duration); });
     },
     kOnDurations},
    {"calls", "1, except in a summary",
     [](S study, Texts&) { return by_task(study, [](const Task& task) { return task.count; }); }},
    {"is_execution", "True of kernels, and false of copies and the host's operators",
     [](S study, Texts&) {
       return by_task(study, [](const Task& task) { return truth(task.is_execution); });
     }},
    {"task_wait_time", "msprof's wait since the end of the row before, in µs", wait_time,
     kOnNothing, false, kStarts},
    {"exposed_time", "The µs in which nothing that matters more hides it",
     [](S study, Texts&) { return in_micros(study.timeline.exposed, kUnknown); }, kOnTimeline,
     false, kStarts},
    {"peer_wait", "The µs that a collective spent waiting for other ranks",
     [](S study, Texts&) { return in_micros(study.peer_wait, 0); }, kOnDurations},
    {"idle_before", "The µs that the whole device was idle just before it",
     [](S study, Texts&) {
       return by_gap(study, 0, [](const Gap& gap) { return micros(gap.duration); });
     },
     kOnIdle, false, kStarts},
    {"gap_cause",
     "Of that: none, late launch, sync, queued, graph, allocation, compilation, data loading or "
     "unknown",
     gap_cause, kOnIdle, true, kStarts},
    {"host_blocked", "The µs that a synchronisation before that gap held the host",
     [](S study, Texts&) {
       return by_gap(study, 0, [](const Gap& gap) { return micros(gap.host_blocked); });
     },
     kOnIdle, false, kStarts},
    {"span", "The µs from the device's first task to its last",
     [](S study, Texts&) { return of_timeline(study, &Breakdown::span); }, kOnTimeline, false,
     kStarts},
    {"idle_time", "The µs of that in which it ran nothing",
     [](S study, Texts&) { return of_timeline(study, &Breakdown::idle); }, kOnIdle, false, kStarts},
    {"fusible_time",
     "If it and the task before are element-wise and recur together: the shorter one's µs",
     [](S study, Texts&) {
       return by_fusible_pair(
           study, 0,
           [](const Task& a, const Task& b) { return micros(std::min(a.duration, b.duration)); },
           nullptr);
     },
     kOnTimeline, false, kStarts},
    {"fusible_with", "That task's operator",
     [](S study, Texts&) {
       return by_fusible_pair(
           study, kUnknown,
           [](const Task& a, const Task&) { return a.type != 0 ? a.type : a.name; },
           &study.device.profile->texts);
     },
     kOnTimeline, true, kStarts},
    {"batch", "Of the first input, if it is an image", image_size<'N'>, kOnNothing, false, kShapes},
    {"channel", "Of the first input, if it is NCHW or NHWC", image_size<'C'>, kOnNothing, false,
     kShapes},
    {"height", "Of the first input, if it is an image", image_size<'H'>, kOnNothing, false,
     kShapes},
    {"width", "Of the first input, if it is an image", image_size<'W'>, kOnNothing, false, kShapes},
    {"gemm_m", "A matmul's M", of_cost<&Cost::m>, kOnNothing, false, kShapes},
    {"gemm_n", "A matmul's N", of_cost<&Cost::n>, kOnNothing, false, kShapes},
    {"gemm_k", "A matmul's K", of_cost<&Cost::k>, kOnNothing, false, kShapes},
    {"row_alignment", "The power of two that divides the bytes of a matmul's rows",
     of_cost<&Cost::row_bytes>, kOnNothing, false, kShapes},
    {"flops", "Of one call of its operator", of_cost<&Cost::flops>, kOnNothing, false, kShapes},
    {"bytes", "That one call of its operator must read and write", of_cost<&Cost::bytes>,
     kOnNothing, false, kShapes},
    {"tflops", "Reached by its operator on these shapes", of_workload<&Workload::tflops>,
     kOnDurations, false, kShapes},
    {"bandwidth_gbs", "Reached by its operator on these shapes",
     of_workload<&Workload::bandwidth_gbs>, kOnDurations, false, kShapes},
    {"roofline_share", "Of the chip's peak, or else of the best like rate in the profile",
     of_workload<&Workload::roofline_share>, kOnDurations, false, kShapes},
    {"roof_is_memory", "Whether that is a share of bandwidth",
     of_workload<&Workload::is_bound_by_memory>},
    {"roof_is_peak", "Whether that is a share of a data sheet's peak",
     [](S study, Texts&) { return Column{.uniform = truth(study.peaks.has_value())}; }},
    {"roof", "What it is a share of, in words",
     [](S study, Texts& texts) {
       return made_up(study, texts, [&](const Group& group) -> std::string_view {
         return study.groups.workloads[group.workload].roof;
       });
     },
     kOnNothing, true, kShapes},
    {"cube_cores", "Ascend's number of them, as stated or from cube_utilization(%)", cube_cores,
     kOnNothing, false, "pipe counters (--aic-metrics=PipeUtilization)", true},
    {"ai_cpu_execution_time", "The µs in which only the AI CPU is busy", unit_time<0>, kOnTimeline,
     false, kStarts, true},
    {"ai_core_execution_time", "The µs in which only the cores are busy", unit_time<1>, kOnTimeline,
     false, kStarts, true},
    {"concurrent_ai_core_and_ai_cpu_execution_time", "The µs in which both are", unit_time<2>,
     kOnTimeline, false, kStarts, true},
};

}  // namespace

std::span<const BuiltinField> builtin_fields() { return kFields; }

bool is_builtin_counter(std::string_view field) {
  return std::ranges::count(std::array{"aicore_time", "aiv_time", "block_dim", "cube_utilization",
                                       "peer_wait", "task_wait_time"},
                            field) > 0;
}

Column counter_column(const DevicePart& device, const std::string& field) {
  const std::span<const double> values = device.counter(field);
  const auto property = device.chip().properties.find(field);
  return {.uniform = property != device.chip().properties.end() ? property->second : kUnknown,
          .borrowed = values};
}

}  // namespace opgauge
