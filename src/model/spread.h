#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// A run that is spread over several machines.

namespace opgauge {

inline constexpr int64_t kMostShards = 10000;

/// One of the parts that a run is cut into. Users count them from 1.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;

  /// Items are dealt out in turn, as their neighbours tend to cost alike.
  bool has(uint64_t position) const { return position % count == static_cast<uint64_t>(index); }
};

struct Node {
  std::string name;
  std::string machine;  ///< All that must be the same for two nodes to count as alike.

  bool operator==(const Node&) const = default;
};

/// What a shard's result must tell, so that it can be merged.
struct ShardMark {
  Shard shard;
  std::string run;                ///< The same for all shards of one run.
  int64_t cases = 0;              ///< Of a whole comparison.
  std::vector<int64_t> places;    ///< Of its own cases among those.
  std::vector<int64_t> in_total;  ///< Which total each of its cases goes to.
};

/// Empty for a run that stayed whole.
struct Spread {
  std::optional<ShardMark> mark;
  std::vector<Node> nodes;
};

struct SlurmOptions {
  bool enabled = false;
  std::vector<std::string> sbatch;  ///< Its options, as words.
  std::optional<int64_t> jobs;      ///< How many shards to make, at most.
  std::string folder;               ///< On a file system that all nodes share.
  bool allows_unlike = false;
};

}  // namespace opgauge
