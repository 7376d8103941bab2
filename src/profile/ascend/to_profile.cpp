#include "profile/ascend/to_profile.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/large_vector.h"
#include "profile/ascend/metrics.h"
#include "profile/ascend/reports/reports.h"
#include "profile/readers/readers.h"

namespace opgauge::ascend {
namespace {

class Converter {
 public:
  Converter(const RawCapture& capture, Profile& profile)
      : capture_(capture), host_(capture.host), profile_(profile), texts_(host_.texts.size()) {}

  void add_calls() {
    const Clock& clock = host_.folder.clock;
    std::map<std::pair<uint16_t, uint64_t>, TextId> names;
    for (int64_t connection = -1; const Call& call : host_.calls) {
      ++connection;
      if (!is_in_selection(capture_, call)) continue;
      TextId& name = names[call.name_key()];
      if (name == 0) name = profile_.intern(host_.name_of(call));
      const Nanos start = clock.wall(clock.host_moment(call.begin));
      const char* fault =
          profile_.add(profile_.calls, {.start = start,
                                        .duration = clock.wall(clock.host_moment(call.end)) - start,
                                        .correlation = connection,
                                        .name = name,
                                        .thread = static_cast<int32_t>(call.thread)});
      if (fault != nullptr) profile_.skip(fmt::format("call {}", connection), fault);
    }
  }

  void add_device(const Device& device) {
    profile_.chips[device.id()] = {chip_name(device.folder.chip),
                                   {{"cube_cores", device.folder.cube_cores}}};
    choose_steps(device);
    Metrics metrics(device);
    std::vector<Counter*> counters;
    for (const Metrics::Column& column : metrics.columns())
      counters.push_back(profile_.counter(column.title));
    reserve_large(profile_.tasks, profile_.tasks.size() + device.summary.size());
    Moment end = HUGE_VAL;
    for (const SummaryRow& row : device.summary) {
      const double wait = std::max(0.0, row.start() - std::exchange(end, row.end()));
      if (!(row.task != nullptr ? add_operator(device, *row.task)
                                : add_collective(device, *row.collective)))
        continue;
      profile_.set_counter(waits_, std::rint(wait) / 1000);
      for (size_t i = 0; const double value : metrics.of(row))
        profile_.set_counter(counters[i++], value);
    }
    add_copies(device);
  }

 private:
  TextId text(TextId id) {
    if (texts_[id] == 0) texts_[id] = intern_ascend_text(host_.texts[id], profile_);
    return texts_[id];
  }

  uint32_t signature_of(const Operator& op) {
    const auto [entry, is_new] = signatures_.try_emplace({op.tensors, op.state, op.hf32});
    const Tensors& tensors = host_.tensors[op.tensors];
    if (is_new) {
      entry->second = profile_.intern(
          CallSignature{text(tensors[0]), text(tensors[1]), text(tensors[2]), text(tensors[3]),
                        text(tensors[4]), text(tensors[5]), text(op.state), text(op.hf32)});
    }
    return entry->second;
  }

  bool add(const Device& device, Moment start, Moment end, Task task) {
    task.start = device.wall(start);
    task.duration = std::llrint(end - start);
    task.device = device.id();
    const Iteration* step = step_at(start);
    if (step != nullptr) task.step = static_cast<int32_t>(step->number & INT32_MAX);
    const char* fault = profile_.add(task);
    if (fault != nullptr)
      profile_.skip(fmt::format("device_{}, {}", device.id(), profile_.texts[task.name]), fault);
    return fault == nullptr;
  }

  bool add_operator(const Device& device, const DeviceTask& task) {
    const Operator& op = *task.op;
    if (!add(device, task.start, task.end,
             {.correlation = task.host->connection(),
              .name = text(op.name),
              .type = text(op.type),
              .core = text(op.core),
              .signature = signature_of(op),
              .stream = task.key.stream,
              .work = task.host->communication != kNone ? Work::kCommunication : Work::kCompute})) {
      return false;
    }
    const Blocks blocks = device.blocks_of(task);
    profile_.set_counter(models_, task.host->model);
    profile_.set_counter(task_ids_, task.key.task);
    profile_.set_counter(blocks_, blocks.main);
    profile_.set_counter(mix_blocks_, blocks.mix);
    return true;
  }

  bool add_collective(const Device& device, const Collective& collective) {
    if (!add(device, collective.start, collective.end,
             {.correlation = collective.connection,
              .name = profile_.intern(collective.name),
              .type = profile_.intern(collective.type),
              .core = profile_.intern("COMMUNICATION"),
              .signature = profile_.intern(CallSignature{
                  .arguments = profile_.intern(host_.name_of(collective.info.group))}),
              .work = Work::kCommunication})) {
      return false;
    }
    std::vector<std::pair<Nanos, Nanos>> busy;
    for (const TimedTransfer& one : collective.transfers) {
      if (one.transfer.bytes > 0)
        busy.emplace_back(device.wall(one.task->start), device.wall(one.task->end));
    }
    if (!busy.empty()) set_peer_wait(profile_, busy);
    return true;
  }

  void add_copies(const Device& device) {
    const auto add_copy = [&](Moment start, Moment end, TaskKey key, int32_t connection) {
      add(device, start, end,
          {.correlation = connection,
           .name = profile_.intern("MemcopyAsync"),
           .stream = key.stream,
           .work = Work::kCopy,
           .is_execution = false});
    };
    for (const Copy& copy : device.copies) add_copy(copy.start, copy.end, copy.key, kNone);
    for (const DeviceTask& task :
         device.copies.empty() ? std::span(device.tasks) : std::span<const DeviceTask>()) {
      if (!task.is_shown || task.host == nullptr || task.host->communication != kNone) continue;
      if (host_.texts[task.host->type] == "MEMCPY_ASYNC")
        add_copy(task.start, task.end, task.key, task.host->connection());
    }
  }

  /// The steps if there are any, else the runs of the first model.
  void choose_steps(const Device& device) {
    steps_ = device.track.iterations;
    if (steps_.empty()) return;
    const uint32_t model = device.iteration ? device.model()
                           : std::ranges::count(steps_, kNoId, &Iteration::model) > 0
                               ? kNoId
                               : steps_[0].model;
    std::erase_if(steps_, [&](const Iteration& one) { return one.model != model; });
  }

  const Iteration* step_at(Moment time) const {
    const auto found = std::ranges::lower_bound(steps_, time, {}, &Iteration::end);
    return found != steps_.end() && found->start <= time ? &*found : nullptr;
  }

  const RawCapture& capture_;
  const Host& host_;
  Profile& profile_;
  std::vector<TextId> texts_;  ///< The profile's id for each of the host's.
  std::map<std::array<uint32_t, 3>, uint32_t> signatures_;
  std::vector<Iteration> steps_;
  Counter* models_ = profile_.counter("Model ID");
  Counter* task_ids_ = profile_.counter("Task ID");
  Counter* waits_ = profile_.counter("Task Wait Time(us)");
  Counter* blocks_ = profile_.counter("Block Dim");
  Counter* mix_blocks_ = profile_.counter("Mix Block Dim");
};

}  // namespace

void add_to_profile(const RawCapture& capture, Profile& profile) {
  profile.format = "ascend-raw";
  profile.vendor = Vendor::kAscend;
  profile.files.push_back(capture.path);
  profile.caveats = capture.caveats;
  Converter converter(capture, profile);
  converter.add_calls();
  for (const Device& device : capture.devices) converter.add_device(device);
}

}  // namespace opgauge::ascend
