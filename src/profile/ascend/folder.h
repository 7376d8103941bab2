#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/ascend/clock.h"
#include "profile/ascend/records.h"

namespace opgauge::ascend {

/// `host` or `device_N`: what its side files say, and its data files.
struct Folder {
  std::filesystem::path path;
  int32_t device = kNone;  ///< None for the host's.
  int chip = 0;
  int64_t process = 0;
  bool has_batches = false;
  double core_mhz = 0;
  double cube_cores = 0;
  double vector_cores = 0;

  Clock clock;
  Nanos begin = 0;  ///< Of the collection, in Unix time.
  std::optional<Nanos> end;

  std::map<std::string, std::string> settings;  ///< Of sample.json.
  DataFiles data;

  /// The first of these settings that is not empty.
  std::string setting(std::initializer_list<const char*> names) const;

  /// At level 0 the host describes no operator.
  bool is_level0() const;
};

/// The device's number for `device_N`, `kNone` for `host`, and nothing for another folder or one
/// without side files.
std::optional<int32_t> part_of_capture(const std::filesystem::path& folder);

/// Whether a device's folder says when its tasks ran.
bool has_task_log(const Folder& folder);

/// Throws InputError if its chip or its clock cannot be known.
Folder open_folder(const std::filesystem::path& path, int32_t device, Caveats& caveats);

}  // namespace opgauge::ascend
