#pragma once

#include <mutex>

#include "measure/worker_process.h"

namespace opgauge {

/// A Python process that has imported the heavy libraries once, and forks each worker in a few
/// milliseconds. One serves all implementations, so that none has a lasting bias of its own.
class ForkServer {
 public:
  /// Throws a Fault if the command cannot start.
  explicit ForkServer(Command command);

  /// `role` tells it in one line of JSON what the worker is to be. Throws a Fault.
  std::unique_ptr<Worker> start_worker(const std::string& role, const SharedMemory* memory);

 private:
  std::mutex mutex_;
  std::unique_ptr<WorkerProcess> server_;
  std::optional<Fault> fault_;
};

}  // namespace opgauge
