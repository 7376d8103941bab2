#pragma once

#include <string>
#include <vector>

#include "model/saved/saved_result.h"

namespace opgauge {

struct ShardFile {
  std::string name;
  SavedResult result;
};

/// The result of the whole run. Throws InputError unless these are all its shards, each once, and,
/// if that is not allowed, for shards from unlike nodes.
SavedResult merge_shards(std::vector<ShardFile> files, bool allows_unlike);

/// Adds those that are new. Throws InputError if they are then unlike, and that is not allowed.
void join_nodes(std::vector<Node>& nodes, const std::vector<Node>& more, bool allows_unlike);

/// Empty if all are alike.
std::string unlike_nodes_warning(const std::vector<Node>& nodes);

/// What is the same wherever one search is made: its operator, sizes and space.
std::string search_name(const TuneRun& run);

}  // namespace opgauge
