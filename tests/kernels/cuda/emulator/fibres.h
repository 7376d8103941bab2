#pragma once

#include <functional>
#include <vector>

// Threads that take turns on the caller's, and switch only where they meet.

namespace opgauge::cuda {

/// Runs `body` on each of `count` fibres. Throws the first Fault that one does, and one of its own
/// if some wait for ever.
void run_fibres(int count, const std::function<void()>& body);

/// The one that is running.
int this_fibre();

class Meeting {
 public:
  /// Returns when `count` fibres have called it. The last calls `act` before any goes on.
  template <typename Act>
  void attend(int count, const Act& act) {
    if (std::ssize(waiting_) + 1 < count) return wait();
    act();
    release();
  }

 private:
  void wait();
  void release();

  std::vector<int> waiting_;
};

}  // namespace opgauge::cuda
