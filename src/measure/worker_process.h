#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "measure/worker.h"

namespace opgauge {

struct WorkerLaunch {
  std::filesystem::path program;
  std::filesystem::path plugin;
  int threads = 1;
  std::vector<int> cpus;
};

/// Starts a worker in a process of its own. With no memory it can only describe its plugin.
std::unique_ptr<Worker> start_worker_process(const WorkerLaunch& launch,
                                             const SharedMemory* memory);

}  // namespace opgauge
