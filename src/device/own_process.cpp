#include "device/own_process.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "device/host_limits.h"

namespace opgauge {
namespace {

int64_t status_bytes(std::string_view key) {
  return number_in("/proc/self/status", key).value_or(0) * 1024;
}

std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

std::vector<int> other_threads() {
  std::vector<int> ids;
  std::error_code error;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    const auto id = parse_integer(task.path().filename().native());
    if (id && *id != gettid()) ids.push_back(static_cast<int>(*id));
  }
  return ids;
}

bool is_ending(int thread) {
  constexpr size_t kFlagsField = 7;  // Counted from the bracket that closes its name.
  constexpr int64_t kExiting = 4;    // PF_EXITING, which is set before a joiner is woken.
  const std::string stat =
      read_file("/proc/self/task/" + std::to_string(thread) + "/stat").value_or("");
  const std::vector<std::string> fields =
      split(stat.substr(std::min(stat.size(), stat.rfind(')'))), ' ');
  return fields.size() <= kFlagsField ||
         (parse_integer(fields[kFlagsField]).value_or(0) & kExiting) != 0;
}

std::chrono::nanoseconds thread_cpu_time(int thread) {
  // As pthread_getcpuclockid makes it, which needs a handle that only the thread's starter has.
  return read_clock(static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U));
}

std::chrono::nanoseconds process_cpu_time(const std::vector<int>& running) {
  // Reading a thread's clock brings its part of the process's up to date.
  for (const int thread : running) thread_cpu_time(thread);
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t private_memory() { return status_bytes("RssAnon:"); }

int64_t peak_private_memory() {
  return std::max(private_memory(),
                  status_bytes("VmHWM:") - status_bytes("RssFile:") - status_bytes("RssShmem:"));
}

int64_t page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

std::vector<std::string> mapped_files() {
  std::set<std::string> files;
  for (const std::string& line : lines_of(read_file("/proc/self/maps").value_or(""))) {
    const size_t path = line.find('/');
    const bool is_code = line.find("r-x") < path;
    if (is_code && path != std::string::npos) files.insert(line.substr(path));
  }
  return {files.begin(), files.end()};
}

}  // namespace opgauge
