#include "profile/ascend/raw_capture.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "profile/ascend/plan.h"
#include "profile/ascend/prepare.h"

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
