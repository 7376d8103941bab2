#pragma once

#include <filesystem>

#include "model/tune_request.h"
#include "tune/space.h"

namespace opgauge::tune {

/// A space, and what its file says about searching it.
struct SpaceFile {
  Space space;
  std::optional<Point> default_point;
  Budget budget;
  std::string strategy;
  std::vector<std::string> warnings;
};

/// Reads opgauge's YAML or T1's JSON. Throws InputError, which names the file and the line.
SpaceFile read_space_file(const std::filesystem::path& path);

}  // namespace opgauge::tune
