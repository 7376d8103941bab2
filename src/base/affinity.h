#pragma once

#include <vector>

namespace opgauge {

/// The CPUs that the calling thread may run on.
std::vector<int> allowed_cpus();

/// Confines a thread (0: the caller) to the CPUs. Where the system refuses, it runs on unconfined.
void confine_thread(const std::vector<int>& cpus, int thread_id = 0);

/// Confines the calling thread while it lives.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(const std::vector<int>& cpus) : before_(allowed_cpus()) {
    confine_thread(cpus);
  }
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity() { confine_thread(before_); }

 private:
  std::vector<int> before_;
};

}  // namespace opgauge
