#pragma once

#include <chrono>
#include <map>
#include <vector>

namespace opgauge {

/// Keeps a worker's threads on fixed CPUs, whichever threading library made them.
class ThreadPinning {
 public:
  /// Confines the caller, and so every thread that it starts, to the CPUs.
  explicit ThreadPinning(std::vector<int> cpus);

  /// Moves the caller to the first CPU.
  void before_batch() const;

  /// Gives each lasting thread a CPU, the busiest first. A kernel that starts its threads anew in
  /// every call has none, and its caller stays free, since those threads inherit its CPUs.
  void after_batch();

 private:
  struct Helper {
    std::chrono::nanoseconds total{0};
    std::chrono::nanoseconds lately{0};
    int cpu = -1;
  };

  bool busy_threads_share_a_cpu() const;

  std::vector<int> cpus_;
  std::map<int, Helper> helpers_;
};

}  // namespace opgauge
