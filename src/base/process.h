#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/settings.h"

namespace opgauge {

struct Command {
  std::vector<std::string> arguments;  ///< The program, looked up in PATH, then its arguments.
  Settings environment;                ///< Added to ours.
  std::vector<int> descriptors;        ///< Become the child's descriptors 3, 4, ...
  bool shows_output = false;           ///< It is copied to our standard error as it comes.
};

/// The two ends of a connection. Both are closed on exec.
struct Link {
  Descriptor ours;
  Descriptor theirs;
};

/// We read, without blocking, what they write.
Link make_output_pipe();
Link make_channel();

/// A child in a process group of its own, with its standard output and error captured. It is
/// killed, with all that it started, when this object dies. Every wait throws Interrupted on
/// Ctrl-C.
class ChildProcess {
 public:
  /// Keeps the last `output_limit` bytes of output. Throws std::system_error if it cannot start.
  ChildProcess(const Command& command, size_t output_limit);

  /// Takes charge of a process that became our child in another way, and leads its own group.
  ChildProcess(pid_t pid, Descriptor output_pipe, size_t output_limit);

  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits until `fd` can be read. False if the deadline passes or the child ends first.
  bool wait_readable(int fd, Seconds deadline);

  /// False if the child is still running at the deadline.
  bool wait_for_exit(Seconds deadline);

  /// Passes Ctrl-C on to its group, and gives it that long to end. It alone does not throw.
  void interrupt(Seconds grace);

  /// From now on it, and each process that it starts, can allocate only that much more.
  void limit_growth(int64_t bytes) const;

  /// Stops the child's threads and returns once they have all stopped.
  void pause() const;
  void resume() const;

  bool has_ended();
  bool succeeded() const;
  std::optional<int> exit_status() const { return exit_code_; }

  /// How it ended: "exited with status 3", "was killed by SIGSEGV (Segmentation fault)".
  std::string ending() const;

  std::string output();

 private:
  void collect_output();

  pid_t pid_ = -1;
  Descriptor output_pipe_;
  std::string output_;
  size_t output_limit_;
  bool shows_output_ = false;
  std::optional<int> exit_code_;
  std::optional<int> fatal_signal_;
};

struct CommandResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and error, or why the command did not run or finish.
};

CommandResult run_command(const Command& command, Seconds timeout);

/// For cleaning up: Ctrl-C does not cut it short. Whether it succeeded.
bool run_regardless(const Command& command, Seconds timeout);

/// This process becomes that program. Throws std::system_error.
[[noreturn]] void become(const std::vector<std::string>& arguments);

}  // namespace opgauge
