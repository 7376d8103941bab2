#include "measure/worker_process.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

namespace opgauge {
namespace {

constexpr size_t kOutputKept = 2000;
constexpr size_t kLongestReply = 65536;

/// Settings under which threading libraries and allocators run at their best, whatever the user's
/// shell holds. The worker pins threads itself.
Settings environment_for(const WorkerLaunch& launch) {
  const std::string threads = std::to_string(launch.threads);
  const bool shares_cpus = launch.threads > std::ssize(launch.cpus);
  return {
      {"OMP_NUM_THREADS", threads},
      {"OPENBLAS_NUM_THREADS", threads},
      {"MKL_NUM_THREADS", threads},
      {"OMP_DYNAMIC", "false"},
      {"MKL_DYNAMIC", "false"},
      {"OMP_PROC_BIND", "false"},
      {"OMP_WAIT_POLICY", shares_cpus ? "passive" : "active"},
      // Freed memory is kept, so that scratch space costs no page faults in each call.
      {"MALLOC_MMAP_MAX_", "0"},
      {"MALLOC_TRIM_THRESHOLD_", "1099511627776"},
  };
}

std::string_view activity_of(const Order& order) {
  if (std::holds_alternative<Batch>(order)) return "in opgauge_run";
  return std::holds_alternative<Prepare>(order) ? "in opgauge_prepare" : "while loading";
}

class WorkerProcess : public Worker {
 public:
  WorkerProcess(Descriptor channel, const Command& command)
      : channel_(std::move(channel)), process_(command, kOutputKept) {}

  Reply ask(const Order& order, Seconds limit) override {
    const std::string line = encode(order);
    send(channel_.get(), line.data(), line.size(), MSG_NOSIGNAL);  // A failure shows in the read.
    process_.resume();
    const std::string answer = read_line(limit, activity_of(order));
    process_.pause();
    try {
      return decode_reply(answer);
    } catch (const std::exception&) {
      fail(Status::kFailed,
           fmt::format("wrote to descriptor {}, which is the worker's own", kChannelDescriptor));
    }
  }

  void dismiss(Seconds limit) override {
    channel_.close();
    process_.resume();
    if (!process_.wait_for_exit(monotonic_time() + limit)) time_out(limit, "in opgauge_release");
    if (!process_.succeeded()) fail(Status::kCrashed, process_.ending() + " in opgauge_release");
  }

 private:
  std::string read_line(Seconds limit, std::string_view activity) {
    const Seconds deadline = monotonic_time() + limit;
    std::string line;
    std::array<char, 4096> chunk;
    while (!line.ends_with('\n') && line.size() < kLongestReply) {
      const bool readable = process_.wait_readable(channel_.get(), deadline);
      if (!readable && !process_.has_ended()) time_out(limit, activity);
      const ssize_t count = readable ? read(channel_.get(), chunk.data(), chunk.size()) : 0;
      if (count <= 0) {
        process_.wait_for_exit(monotonic_time() + Seconds(2));
        fail(Status::kCrashed, fmt::format("{} {}", process_.ending(), activity));
      }
      line.append(chunk.data(), static_cast<size_t>(count));
    }
    return line;
  }

  [[noreturn]] void time_out(Seconds limit, std::string_view activity) {
    fail(Status::kTimeout, fmt::format("timed out after {:.3g} s {}", limit.count(), activity));
  }

  [[noreturn]] void fail(Status status, std::string message) {
    if (const std::string output(trim(process_.output())); !output.empty()) {
      message += "; its last output:\n" + output;
    }
    throw Fault(status, message);
  }

  Descriptor channel_;
  ChildProcess process_;
};

}  // namespace

std::unique_ptr<Worker> start_worker_process(const WorkerLaunch& launch,
                                             const SharedMemory* memory) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot connect to a worker");
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  Command command{{launch.program, launch.plugin}, environment_for(launch), {theirs.get()}};
  for (const int cpu : launch.cpus) command.arguments.push_back(std::to_string(cpu));
  if (memory != nullptr) command.descriptors.push_back(memory->descriptor());
  return std::make_unique<WorkerProcess>(std::move(ours), command);
}

}  // namespace opgauge
