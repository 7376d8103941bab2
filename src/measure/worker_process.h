#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "base/process.h"
#include "measure/worker.h"

namespace opgauge {

/// What a worker runs on.
struct Placement {
  int threads = 1;
  std::vector<int> cpus;
  Settings variables;  ///< For a plugin's worker, besides the environment below.

  /// Settings under which threading libraries and allocators run at their best, whatever the user's
  /// shell holds. The worker pins threads itself.
  Settings environment() const;
};

/// How much of a worker's output is shown with a crash.
inline constexpr size_t kOutputKept = 2000;

/// What a worker is said to have been in when it crashed or hung.
struct Activities {
  std::string_view preparing;
  std::string_view running;
  std::string_view releasing;
};

/// A worker that is a child of this process.
class WorkerProcess : public Worker {
 public:
  WorkerProcess(Descriptor channel, std::unique_ptr<ChildProcess> process, Activities activities)
      : channel_(std::move(channel)), process_(std::move(process)), activities_(activities) {}

  Reply ask(const Order& order, Seconds limit) override;
  void dismiss(Seconds limit) override;
  void limit_memory(int64_t bytes) override { process_->limit_growth(bytes); }

  /// It is not stopped between orders: a profiler around it would not bear that.
  void keep_running() { pauses_ = false; }

  /// Sends a line with copies of those descriptors, and gives the line that comes back.
  std::string exchange(const std::string& line, const std::vector<int>& descriptors, Seconds limit,
                       std::string_view activity);

 private:
  std::string_view activity_of(const Order& order) const;
  [[noreturn]] void time_out(Seconds limit, std::string_view activity);
  [[noreturn]] void fail(Status status, std::string message);

  Descriptor channel_;
  std::unique_ptr<ChildProcess> process_;
  Activities activities_;
  bool pauses_ = true;
};

Command plugin_worker_command(const std::filesystem::path& program,
                              const std::filesystem::path& plugin, const Placement& placement);

/// Starts `program` as the worker of a plugin. With no memory it can only describe that.
std::unique_ptr<Worker> start_plugin_worker(const std::filesystem::path& program,
                                            const std::filesystem::path& plugin,
                                            const Placement& placement, const SharedMemory* memory);

}  // namespace opgauge
