#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opgauge {

/// The part of this machine's CPU that the process may use.
struct Topology {
  std::string model;
  int cores = 0;

  /// In the order to hand out: one CPU of each core before any second, fast cores first.
  std::vector<int> cpus;

  int64_t last_level_cache_bytes = 0;  ///< Of all packages together; 0 if unknown.

  /// One per core, and no more than the container's quota pays for.
  int default_threads() const;

  /// The CPUs for that many threads.
  std::vector<int> cpus_for(int threads) const;
};

Topology read_topology();

}  // namespace opgauge
