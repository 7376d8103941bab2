#include "base/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"

namespace opgauge {
namespace {

using namespace std::chrono_literals;

/// Waking up more often than this would disturb a timing on the same core.
constexpr Seconds kLongestSleep = 250ms;

std::vector<char*> as_pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const Settings& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text(*entry);
    if (!additions.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

pid_t spawn(const Command& command, int output) {
  // Copies above the targets, so that one redirection cannot overwrite the source of the next.
  const int first_free = 3 + static_cast<int>(command.descriptors.size());
  std::vector<Descriptor> sources;
  sources.reserve(command.descriptors.size());
  for (const int fd : command.descriptors) {
    sources.emplace_back(fcntl(fd, F_DUPFD_CLOEXEC, first_free));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  int target = 3;
  for (const Descriptor& source : sources) {
    posix_spawn_file_actions_adddup2(&actions, source.get(), target++);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t pid = -1;
  const std::vector<std::string> environment = environment_with(command.environment);
  const int error =
      posix_spawnp(&pid, command.arguments.front().c_str(), &actions, &attributes,
                   as_pointers(command.arguments).data(), as_pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_errno(fmt::format("cannot run '{}'", command.arguments.front()));
  return pid;
}

int milliseconds_until(Seconds deadline) {
  const Seconds left = std::clamp(deadline - monotonic_time(), Seconds(0), kLongestSleep);
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
}

}  // namespace

Link make_output_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Link make_channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot connect to a child process");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ChildProcess::ChildProcess(const Command& command, size_t output_limit)
    : output_limit_(output_limit), shows_output_(command.shows_output) {
  Link output = make_output_pipe();
  output_pipe_ = std::move(output.ours);
  pid_ = spawn(command, output.theirs.get());
}

ChildProcess::ChildProcess(pid_t pid, Descriptor output_pipe, size_t output_limit)
    : pid_(pid), output_pipe_(std::move(output_pipe)), output_limit_(output_limit) {}

ChildProcess::~ChildProcess() {
  // The child is reaped only here, so its id cannot have passed to another process.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  while (waitpid(-pid_, nullptr, WNOHANG) > 0) {  // Its orphans, where we adopt those.
  }
}

bool ChildProcess::wait_readable(int fd, Seconds deadline) {
  while (true) {
    throw_if_interrupted();
    std::array<pollfd, 2> watched{{{fd, POLLIN, 0}, {output_pipe_.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), milliseconds_until(deadline));
    if (watched[1].revents != 0) collect_output();
    if (watched[0].revents != 0) return true;
    if (has_ended() || monotonic_time() >= deadline) return poll(watched.data(), 1, 0) > 0;
  }
}

bool ChildProcess::wait_for_exit(Seconds deadline) {
  Seconds nap = 50us;
  while (!has_ended()) {
    throw_if_interrupted();
    if (monotonic_time() >= deadline) return false;
    if (output_pipe_.is_open()) {
      pollfd watched{output_pipe_.get(), POLLIN, 0};
      if (poll(&watched, 1, milliseconds_until(deadline)) > 0) collect_output();
    } else {
      // Its output has closed, so the end is near, unless it only sent that elsewhere.
      std::this_thread::sleep_for(nap);
      nap = std::min<Seconds>(1.1 * nap, 20ms);
    }
  }
  return true;
}

void ChildProcess::interrupt(Seconds grace) {
  kill(-pid_, SIGINT);
  for (const Seconds deadline = monotonic_time() + grace;
       !has_ended() && monotonic_time() < deadline;) {
    collect_output();
    std::this_thread::sleep_for(10ms);
  }
}

void ChildProcess::limit_growth(int64_t bytes) const {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return;  // The child may have yet to map its terabytes of shadow memory.
#endif
  // Unlike the address space, the data segment leaves out libraries, shared tensors and reserves.
  std::ifstream sizes(fmt::format("/proc/{}/statm", pid_));
  int64_t data_pages = 0;
  for (int field = 0; field < 6; ++field) sizes >> data_pages;
  const auto most = static_cast<rlim_t>(data_pages * sysconf(_SC_PAGESIZE) + bytes);
  const rlimit limit{most, most};
  prlimit(pid_, RLIMIT_DATA, &limit, nullptr);
}

void ChildProcess::pause() const {
  kill(-pid_, SIGSTOP);
  kill(pid_, SIGSTOP);
  siginfo_t info{};
  while (waitid(P_PID, pid_, &info, WSTOPPED | WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    throw_if_interrupted();
  }
}

void ChildProcess::resume() const {
  if (kill(-pid_, SIGCONT) != 0) kill(pid_, SIGCONT);
}

bool ChildProcess::has_ended() {
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
    return false;
  }
  (info.si_code == CLD_EXITED ? exit_code_ : fatal_signal_) = info.si_status;
  return true;
}

bool ChildProcess::succeeded() const { return exit_code_ == 0; }

std::string ChildProcess::ending() const {
  if (exit_code_) return fmt::format("exited with status {}", *exit_code_);
  if (!fatal_signal_) return "stopped answering";
  const char* name = sigabbrev_np(*fatal_signal_);
  return fmt::format("was killed by SIG{} ({})", name != nullptr ? name : "NAL",
                     strsignal(*fatal_signal_));
}

std::string ChildProcess::output() {
  collect_output();
  return output_.substr(output_.size() - std::min(output_.size(), output_limit_));
}

void ChildProcess::collect_output() {
  if (!output_pipe_.is_open()) return;
  std::array<char, 65536> chunk;  // A whole pipe.
  const ssize_t count = read(output_pipe_.get(), chunk.data(), chunk.size());
  if (count == 0) output_pipe_.close();
  if (count <= 0) return;
  if (shows_output_) write_all(STDERR_FILENO, {chunk.data(), static_cast<size_t>(count)});
  output_.append(chunk.data(), static_cast<size_t>(count));
  if (output_.size() / 2 > output_limit_) output_.erase(0, output_.size() - output_limit_);
}

CommandResult run_command(const Command& command, Seconds timeout) {
  constexpr size_t kOutputLimit = size_t{256} << 20;
  try {
    ChildProcess child(command, kOutputLimit);
    if (!child.wait_for_exit(monotonic_time() + timeout)) {
      return {false, fmt::format("'{}' did not finish within {:g} s", command.arguments.front(),
                                 timeout.count())};
    }
    return {child.succeeded(), child.output()};
  } catch (const std::system_error& error) {
    return {false, error.what()};
  }
}

bool run_regardless(const Command& command, Seconds timeout) {
  try {
    ChildProcess child(command, 0);
    for (const Seconds deadline = monotonic_time() + timeout;
         !child.has_ended() && monotonic_time() < deadline;) {
      child.output();
      std::this_thread::sleep_for(10ms);
    }
    return child.succeeded();
  } catch (const std::system_error&) {
    return false;
  }
}

void become(const std::vector<std::string>& arguments) {
  execv(arguments.front().c_str(), as_pointers(arguments).data());
  throw_errno("cannot start " + arguments.front());
}

}  // namespace opgauge
