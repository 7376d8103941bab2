#include "app/kernel_profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/installation.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "measure/statistics.h"
#include "measure/worker_process.h"
#include "profile/capture.h"
#include "profile/run/launch_file.h"

namespace opgauge {
namespace {

/// The others name a task, or depend on its neighbours.
bool describes_kernel(const std::string& field) {
  return !field.ends_with("_id") && field != "task_wait_time";
}

/// Medians, since the first call runs cold.
KernelProfile::Kernel kernel_of(const Profile& profile, const std::vector<size_t>& rows) {
  KernelProfile::Kernel kernel{std::string(profile.texts[profile.tasks[rows[0]].name])};
  std::vector<double> values;
  values.reserve(rows.size());
  for (const size_t row : rows) {
    const Task& task = profile.tasks[row];
    kernel.launches += task.count;
    values.push_back(static_cast<double>(task.duration) / task.count / 1e9);
  }
  kernel.median = Seconds(median(values));
  for (const std::string& field : profile.counter_order) {
    const Counter& counter = profile.counters.at(field);
    values.clear();
    for (const size_t row : rows) {
      if (row < counter.values.size() && std::isfinite(counter.values[row]))
        values.push_back(counter.values[row]);
    }
    if (!values.empty()) kernel.counters.emplace_back(counter.header, median(values));
  }
  return kernel;
}

std::vector<KernelProfile::Kernel> kernels_in(const std::string& folder) {
  const Capture capture = load_capture(folder, {describes_kernel});
  std::vector<KernelProfile::Kernel> kernels;
  for (const auto& profile : capture.profiles) {
    std::map<TextId, std::vector<size_t>> rows;
    for (size_t row = 0; const Task& task : profile->tasks) {
      if (task.work != Work::kCopy) rows[task.name].push_back(row);
      ++row;
    }
    for (const auto& [name, own] : rows) kernels.push_back(kernel_of(*profile, own));
  }
  std::ranges::sort(kernels, std::greater(),
                    [](const auto& one) { return std::pair(one.median * one.launches, one.name); });
  return kernels;
}

int64_t run_worker(const Profiler& profiler, Command command, const std::string& folder,
                   const SharedMemory& memory, const Rehearsal& rehearse) {
  const Seconds limit = std::min(profiler.time_limit(), Seconds(3600));
  const LaunchFile launch(command.arguments, memory.descriptor());
  command.arguments = profiler.around({launcher_program(), launch.path()}, folder);
  command.environment[kProfiledVariable] = profiler.kind() == ProfilerKind::kTorch ? folder : "";
  const Seconds deadline = monotonic_time() + limit;
  auto child = std::make_unique<ChildProcess>(command, kOutputKept);
  if (!child->wait_readable(launch.listener(), deadline)) {
    throw std::runtime_error(fmt::format("{} {} before it started the worker: {}", profiler.name(),
                                         child->ending(), trim(child->output())));
  }
  const std::string activity = "under " + profiler.name();
  WorkerProcess worker(launch.accept(), std::move(child), {activity, activity, activity});
  worker.keep_running();
  const int64_t calls = rehearse(worker, deadline);
  worker.dismiss(deadline - monotonic_time());
  return calls;
}

}  // namespace

KernelProfile profile_worker(const Profiler& profiler, const Contender& contender,
                             const SharedMemory& memory, const Rehearsal& rehearse) {
  KernelProfile profile{profiler.name()};
  if (profiler.kind() == ProfilerKind::kTorch && !contender.uses_torch) {
    profile.failure = "torch's profiler sees only what runs through torch";
    return profile;
  }
  try {
    profile.folder = profiler.make_folder();
    profile.calls = run_worker(profiler, contender.lone_worker(), profile.folder, memory, rehearse);
    profiler.export_report(profile.folder);
    profile.kernels = kernels_in(profile.folder);
    if (profile.kernels.empty()) profile.failure = profiler.name() + " saw no kernel";
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    profile.failure = error.what();
  }
  if (std::error_code error; std::filesystem::remove(profile.folder, error)) profile.folder.clear();
  return profile;
}

}  // namespace opgauge
