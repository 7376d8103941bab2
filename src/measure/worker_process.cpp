#include "measure/worker_process.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "base/text.h"

namespace opgauge {
namespace {

constexpr size_t kLongestReply = size_t{64} << 20;

/// A failure shows in the read that follows.
void send_line(int channel, const std::string& line, const std::vector<int>& descriptors) {
  iovec text{const_cast<char*>(line.data()), line.size()};
  const size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> control(CMSG_SPACE(bytes));
  msghdr message{.msg_iov = &text, .msg_iovlen = 1};
  if (!descriptors.empty()) {
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    auto* header = reinterpret_cast<cmsghdr*>(control.data());
    header->cmsg_len = CMSG_LEN(bytes);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
  }
  sendmsg(channel, &message, MSG_NOSIGNAL);
}

}  // namespace

Settings Placement::environment() const {
  const std::string count = std::to_string(threads);
  const bool shares_cpus = threads > std::ssize(cpus);
  return {
      {"OMP_NUM_THREADS", count},
      {"OPENBLAS_NUM_THREADS", count},
      {"MKL_NUM_THREADS", count},
      {"OMP_DYNAMIC", "false"},
      {"MKL_DYNAMIC", "false"},
      {"OMP_PROC_BIND", "false"},
      {"OMP_WAIT_POLICY", shares_cpus ? "passive" : "active"},
      // Freed memory is kept, so that scratch space costs no page faults in each call.
      {"MALLOC_MMAP_MAX_", "0"},
      {"MALLOC_TRIM_THRESHOLD_", "1099511627776"},
  };
}

Reply WorkerProcess::ask(const Order& order, Seconds limit) {
  const Seconds asked = monotonic_time();
  const std::string answer = exchange(encode(order), {}, limit, activity_of(order));
  if (pauses_) process_->pause();
  Reply reply;
  try {
    reply = decode_reply(answer);
  } catch (const std::exception&) {
    fail(Status::kFailed,
         fmt::format("wrote to descriptor {}, which is the worker's own", kChannelDescriptor));
  }
  // All processes share this clock.
  if (reply.clock < asked || reply.clock > monotonic_time()) {
    fail(Status::kWrong, "its worker's clock disagrees with the machine's: the timer was patched");
  }
  return reply;
}

void WorkerProcess::dismiss(Seconds limit) {
  channel_.close();
  process_->resume();
  if (!process_->wait_for_exit(monotonic_time() + limit)) time_out(limit, activities_.releasing);
  if (process_->succeeded()) return;
  fail(Status::kCrashed, fmt::format("{} {}", process_->ending(), activities_.releasing));
}

std::string WorkerProcess::exchange(const std::string& line, const std::vector<int>& descriptors,
                                    Seconds limit, std::string_view activity) {
  // A long line would not fit in the socket of a process that is stopped.
  constexpr size_t kSurelyFits = 4096;
  if (line.size() > kSurelyFits) process_->resume();
  send_line(channel_.get(), line, descriptors);
  process_->resume();
  const Seconds deadline = monotonic_time() + limit;
  std::string answer;
  std::array<char, 4096> chunk;
  while (!answer.ends_with('\n') && answer.size() < kLongestReply) {
    const bool readable = process_->wait_readable(channel_.get(), deadline);
    if (!readable && !process_->has_ended()) time_out(limit, activity);
    const ssize_t count = readable ? read(channel_.get(), chunk.data(), chunk.size()) : 0;
    if (count <= 0) {
      process_->wait_for_exit(monotonic_time() + Seconds(2));
      fail(Status::kCrashed, fmt::format("{} {}", process_->ending(), activity));
    }
    answer.append(chunk.data(), static_cast<size_t>(count));
  }
  return answer;
}

std::string_view WorkerProcess::activity_of(const Order& order) const {
  if (std::holds_alternative<Describe>(order)) return "while loading";
  return std::holds_alternative<Prepare>(order) ? activities_.preparing : activities_.running;
}

void WorkerProcess::time_out(Seconds limit, std::string_view activity) {
  fail(Status::kTimeout, fmt::format("timed out after {:.3g} s {}", limit.count(), activity));
}

void WorkerProcess::fail(Status status, std::string message) {
  if (const std::string output(trim(process_->output())); !output.empty()) {
    message += "; its last output:\n" + output;
  }
  throw Fault(status, message);
}

Command plugin_worker_command(const std::filesystem::path& program,
                              const std::filesystem::path& plugin, const Placement& placement) {
  Command command{{program, plugin}, placement.environment()};
  command.environment.insert(placement.variables.begin(), placement.variables.end());
  for (const int cpu : placement.cpus) command.arguments.push_back(std::to_string(cpu));
  return command;
}

std::unique_ptr<Worker> start_plugin_worker(const std::filesystem::path& program,
                                            const std::filesystem::path& plugin,
                                            const Placement& placement,
                                            const SharedMemory* memory) {
  Link channel = make_channel();
  Command command = plugin_worker_command(program, plugin, placement);
  command.descriptors = {channel.theirs.get()};
  if (memory != nullptr) command.descriptors.push_back(memory->descriptor());
  return std::make_unique<WorkerProcess>(
      std::move(channel.ours), std::make_unique<ChildProcess>(command, kOutputKept),
      Activities{"in opgauge_prepare", "in opgauge_run", "in opgauge_release"});
}

}  // namespace opgauge
