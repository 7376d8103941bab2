#include "device/host_limits.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

/// The folders of this process's control group and its ancestors, in version 2 and, under the
/// controller's name, in version 1. A limit in any of them holds.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  for (const std::string& line : split(read_file(root / "proc/self/cgroup").value_or(""), '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() != 3) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    fs::path folder = root / "sys/fs/cgroup" / fields[1];
    folders.push_back(folder);
    for (const fs::path& part : fs::path(fields[2]).relative_path()) {
      folders.push_back(folder /= part);
    }
  }
  return folders;
}

std::optional<int64_t> room_in_group(const fs::path& group, const char* limit_file,
                                     const char* usage_file, const char* cache_key) {
  const auto limit = number_in(group / limit_file);
  if (!limit) return std::nullopt;
  const int64_t reclaimable = number_in(group / "memory.stat", cache_key).value_or(0);
  return *limit - std::max<int64_t>(0, number_in(group / usage_file).value_or(0) - reclaimable);
}

}  // namespace

std::optional<int64_t> number_in(const fs::path& file, std::string_view key) {
  for (const std::string& line : split(read_file(file).value_or(""), '\n')) {
    if (line.starts_with(key)) return parse_integer(split(trim(line.substr(key.size())), ' ')[0]);
  }
  return std::nullopt;
}

std::optional<double> cpu_clock_share(int cpu, const fs::path& root) {
  const fs::path folder = root / "sys/devices/system/cpu" / ("cpu" + std::to_string(cpu));
  const auto kilohertz = number_in(folder / "cpufreq/scaling_cur_freq");
  const int64_t nominal =
      number_in(folder / "cpufreq/base_frequency")
          .value_or(number_in(folder / "acpi_cppc/nominal_freq").value_or(0) * 1000);
  if (!kilohertz || nominal <= 0) return std::nullopt;
  return static_cast<double>(*kilohertz) / static_cast<double>(nominal);
}

int64_t available_host_memory(const fs::path& root) {
  const auto kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
  int64_t room = kibibytes ? *kibibytes * 1024 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : control_groups(root, "memory")) {
    const auto version_2 = room_in_group(group, "memory.max", "memory.current", "inactive_file ");
    const auto version_1 = room_in_group(group, "memory.limit_in_bytes", "memory.usage_in_bytes",
                                         "total_inactive_file ");
    room = std::min({room, version_2.value_or(room), version_1.value_or(room)});
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const int64_t used = number_in(root / "proc/self/status", "VmSize:").value_or(0) * 1024;
    room = std::min(room, static_cast<int64_t>(limit.rlim_cur) - used);
  }
  return std::max<int64_t>(room, 0);
}

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& group : control_groups(root, "cpu")) {
    auto quota = number_in(group / "cpu.cfs_quota_us");
    auto period = number_in(group / "cpu.cfs_period_us");
    if (const auto both = read_file(group / "cpu.max")) {
      quota = parse_integer(split(*both, ' ').front());
      period = parse_integer(split(*both, ' ').back());
    }
    if (!quota || !period || *quota <= 0 || *period <= 0) continue;
    const double cpus = static_cast<double>(*quota) / static_cast<double>(*period);
    least = std::min(cpus, least.value_or(cpus));
  }
  return least;
}

}  // namespace opgauge
