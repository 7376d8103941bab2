#include "profile/ascend/raw_capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "profile/ascend/plan.h"

namespace opgauge::ascend {
namespace {

namespace fs = std::filesystem;
using enum Caveat::Severity;

/// By device, the host first.
std::map<int32_t, fs::path> parts_of(const fs::path& capture) {
  std::error_code error;
  const fs::path plain = fs::weakly_canonical(capture, error);
  const auto only = part_of_capture(plain);
  std::map<int32_t, fs::path> parts;
  for (fs::directory_iterator at(only ? plain.parent_path() : capture, error), end; at != end;
       at.increment(error)) {
    const auto device = part_of_capture(at->path());
    if (device && (!only || *device == kNone || device == only)) parts[*device] = at->path();
  }
  return parts;
}

/// Entries from before the capture give the level at its start.
Levels levels_from(const Device& device, double first, Levels changes) {
  std::ranges::sort(changes);
  Levels levels{{device.moment(device.folder.clock.anchor_count), first}};
  for (const auto& change : changes) {
    if (change.first < levels[0].first) {
      levels[0].second = change.second;
    } else {
      levels.push_back(change);
    }
  }
  return levels;
}

void read_power(Device& device, Caveats& caveats) {
  constexpr double kUsualMillivolts = 900;
  std::array<Levels, 3> changes;
  for (const bool has_kinds : {false, true}) {
    device.folder.data.each_record(
        has_kinds ? "lpmInfoConv.data" : "lpmFreqConv.data", {888}, caveats,
        [&](const Record& record) {
          const uint32_t kind = has_kinds ? record.u32(4) : 0;
          for (size_t i = 0, count = record.count(0, 55); i < count && kind < changes.size(); ++i) {
            changes[kind].emplace_back(device.moment(record.u64(8 + 16 * i)),
                                       record.u32(16 + 16 * i));
          }
        });
    if (!has_kinds && std::ranges::count(changes[0], 0, &Levels::value_type::second) == 0) {
      device.core_clock = levels_from(device, device.folder.core_mhz, changes[0]);
    }
  }
  device.power[0] = levels_from(device, device.folder.core_mhz, changes[0]);
  for (const size_t kind : {1, 2}) {
    if (!changes[kind].empty())
      device.power[kind] = levels_from(device, kUsualMillivolts, changes[kind]);
  }
}

void note_unread(const Folder& folder, Caveats& caveats) {
  static const std::set<std::string_view> kRead{"additional.capture_op_info",
                                                "additional.context_id_info",
                                                "additional.graph_id_map",
                                                "additional.hash_dic",
                                                "additional.hccl_info",
                                                "additional.mc2_comm_info",
                                                "additional.task_memory_info",
                                                "additional.tensor_info",
                                                "additional.type_info_dic",
                                                "aiVectorCore.data",
                                                "aicore.data",
                                                "aicpu.data",
                                                "api_event.data",
                                                "compact.expand_stream_spec",
                                                "compact.hccl_op_info",
                                                "compact.node_basic_info",
                                                "compact.task_track",
                                                "ffts_profile.data",
                                                "hwts.aiv_data",
                                                "hwts.data",
                                                "l2_cache.data",
                                                "lpmFreqConv.data",
                                                "lpmInfoConv.data",
                                                "socpmu.data",
                                                "stars_soc.data",
                                                "ts_track.data"};
  for (const std::string& name : folder.data.names()) {
    if (kRead.contains(name) || name.starts_with("instr.group_")) continue;
    tally(caveats, {kNote,
                    "unread-files",
                    "Files of kinds that no report uses were not read",
                    folder.path,
                    1,
                    {valid_utf8(name)}});
  }
}

void prepare(Device& device, Caveats& caveats) {
  const Folder& folder = device.folder;
  const auto tasks = device.host.tasks.find(device.id());
  if (tasks != device.host.tasks.end()) device.host_tasks = tasks->second;
  if (kLongIdChips.has(folder.chip)) {
    for (const HostTask& task : device.host_tasks) device.streams[task.key.task] = task.key.stream;
  }
  device.track = read_track(folder, device.host.has_wide_streams, caveats);
  read_power(device, caveats);
  note_unread(folder, caveats);
  if (!has_task_log(folder)) {
    caveats.push_back(
        {kWarning, "no-device-data",
         fmt::format("device_{} has no task log, so only the host's calls are known", device.id()),
         folder.path.parent_path()});
  } else if (std::ranges::count(device.host_tasks, kNone, &HostTask::op) ==
                 std::ssize(device.host_tasks) &&
             device.host.context_operators.empty()) {
    caveats.push_back({kWarning, "no-operators",
                       fmt::format("The host's records name no operator of device_{}, so its tasks "
                                   "are known only by their ids",
                                   device.id()),
                       folder.path.parent_path()});
  }
}

/// "model 1 has iterations 1 to 3".
std::string iterations_text(const std::deque<Device>& devices) {
  std::map<uint32_t, std::set<uint64_t>> numbers;
  for (const Device& device : devices) {
    for (const Iteration& one : device.track.iterations) numbers[one.model].insert(one.number);
  }
  std::vector<std::string> parts;
  for (const auto& [model, all] : numbers) {
    if (parts.size() == Caveat::kMostPlaces) break;
    parts.push_back(fmt::format("model {}{} has iterations {} to {}", model,
                                model == kNoId ? " (the steps)" : "", *all.begin(), *all.rbegin()));
  }
  return parts.empty() ? "it has no step marks" : join_with_and(parts);
}

}  // namespace

RawCapture::RawCapture(fs::path folder, const Selection& selection) : path(std::move(folder)) {
  open_folders();
  read_calls(host, caveats);
  CallIndex index(host.calls);
  read_tasks(host, index, caveats);
  read_operators(host, index, caveats);
  read_communication(host, index, caveats);
  note_unread(host.folder, caveats);
  std::vector<Caveats> found(devices.size());
  parallel_for(std::ssize(devices), [&](int64_t i) { prepare(devices[i], found[i]); });
  for (const Caveats& more : found) caveats.insert(caveats.end(), more.begin(), more.end());
  if (!selection.is_whole()) select(selection);
}

void RawCapture::open_folders() {
  const auto parts = parts_of(path);
  std::string fault;
  for (const auto& [device, folder] : parts) {
    try {
      if (device == kNone) {
        host.folder = open_folder(folder, device, caveats);
      } else {
        devices.push_back({open_folder(folder, device, caveats), host});
      }
    } catch (const InputError& error) {
      fault = fmt::format("{}/{}", folder.filename().string(), error.what());
      caveats.push_back({kWarning, "unreadable-files", "Left out: " + fault, folder, 1});
    }
  }
  const bool has_device_folder = !parts.empty() && parts.rbegin()->first != kNone;
  if (devices.empty() && (has_device_folder || host.folder.path.empty())) {
    throw InputError(fault.empty() ? "it has no host or device_N folder" : fault);
  }
  if (!has_device_folder)
    caveats.push_back({kWarning, "no-device-data",
                       "There is no device_N folder, so only the host's calls are known", path});
}

void RawCapture::select(const Selection& selection) {
  // Without a model the steps are meant, or else the first model.
  std::set<uint32_t> models;
  for (const Device& device : devices) {
    for (const Iteration& one : device.track.iterations) models.insert(one.model);
  }
  const uint32_t model =
      selection.model.value_or(models.empty() || models.contains(kNoId) ? kNoId : *models.begin());
  const uint64_t number = selection.iteration.value_or(1);
  const std::string wanted = fmt::format("iteration {} of model {}", number, model);
  for (Device& device : devices) {
    Moment previous_end = -HUGE_VAL;
    for (const Iteration& one : device.track.iterations) {
      if (one.model != model) continue;
      if (one.number == number) device.iteration = one;
      if (one.number == number && model != kNoId) host_window = {previous_end, one.end};
      previous_end = one.end;
    }
  }
  if (std::ranges::none_of(devices,
                           [](const Device& device) { return device.iteration.has_value(); })) {
    throw InputError(fmt::format("there is no {}; {}", wanted, iterations_text(devices)));
  }
  for (Device& device : devices) {
    if (device.iteration) continue;
    device.iteration = Iteration{model, number, HUGE_VAL, -HUGE_VAL};
    caveats.push_back({kWarning, "no-iteration",
                       fmt::format("device_{} has no {}", device.id(), wanted),
                       device.folder.path.parent_path()});
  }
}

void RawCapture::add_to(ExportPlan& plan) const {
  const auto add = [&](const Folder& folder, bool is_host, const auto& reason_to_skip) {
    ExportPlan::Part& part =
        plan.parts.emplace_back(ExportPlan::Part{folder.path, folder.chip, chip_name(folder.chip)});
    for (const Calculator& one : calculators()) {
      if ((one.on_host != nullptr) != is_host) continue;
      part.steps.push_back(
          {std::string(one.name), one.level, is_host, std::string(one.gives), reason_to_skip(one)});
    }
  };
  if (!host.folder.path.empty())
    add(host.folder, true, [&](const Calculator& one) { return one.host_obstacle(host); });
  for (const Device& device : devices)
    add(device.folder, false, [&](const Calculator& one) { return one.reason_to_skip(device); });
}

void RawCapture::calculate() {
  std::map<int, std::vector<std::function<void(Caveats&)>>> levels;
  for (const Calculator& one : calculators()) {
    if (one.on_host != nullptr && one.host_obstacle(host).empty()) {
      levels[one.level].emplace_back([&](Caveats& found) { one.on_host(host, found); });
    }
    for (Device& device : devices) {
      if (one.on_device == nullptr || !one.reason_to_skip(device).empty()) continue;
      levels[one.level].emplace_back([&](Caveats& found) { one.on_device(device, found); });
    }
  }
  for (const auto& [level, jobs] : levels) {
    std::vector<Caveats> found(jobs.size());
    parallel_for(std::ssize(jobs), [&](int64_t i) { jobs[i](found[i]); });
    for (const Caveats& more : found) {
      for (const Caveat& caveat : more) tally(caveats, caveat);
    }
  }
}

bool has_readable_tasks(const fs::path& capture) {
  return std::ranges::any_of(parts_of(capture), [](const auto& part) {
    try {
      Caveats ignored;
      return part.first != kNone && has_task_log(open_folder(part.second, part.first, ignored));
    } catch (const InputError&) {
      return false;
    }
  });
}

}  // namespace opgauge::ascend
