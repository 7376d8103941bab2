#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace opgauge {

/// Changes with any change to the file or folder. Empty if there is none.
std::string stamp_of(const std::string& path);

/// Tells whether files are still as they were. A small file that was only touched is.
class FileStamps {
 public:
  /// Describes those that exist. Nothing if one has changed since this object was made: what was
  /// measured may then have been another version.
  std::optional<std::string> listing_of(const std::set<std::string>& paths);

  bool still_holds(const std::string& listing);

 private:
  const std::string& digest(const std::string& path);

  std::chrono::system_clock::time_point made_ = std::chrono::system_clock::now();
  std::map<std::string, std::string> digests_;
};

}  // namespace opgauge
