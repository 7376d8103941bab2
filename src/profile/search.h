#pragma once

#include <string>
#include <vector>

#include "model/caveat.h"

namespace opgauge {

struct Search {
  /// The files of each process: one, or the slices of a table, or a trace and its companions.
  std::vector<std::vector<std::string>> sources;
  std::vector<Caveat> caveats;

  /// The raw Ascend captures, less those that say less than their exported files. Such a folder can
  /// be a source too.
  std::vector<std::string> raw_captures;
};

/// A file itself, or the profiles in a folder and below it, with each run in only its best format.
/// Throws InputError if a folder has none.
Search search_path(const std::string& path);

}  // namespace opgauge
