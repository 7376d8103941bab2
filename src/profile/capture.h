#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "profile/ascend/selection.h"
#include "profile/profile.h"
#include "profile/search.h"

namespace opgauge {

/// One device's part of a profile.
struct DevicePart {
  const Profile* profile;
  std::span<const Task> tasks;
  int32_t id;
  std::string label;  ///< Distinct within the capture.

  /// Where its rows start in the profile's counters.
  size_t first_row() const { return tasks.data() - profile->tasks.data(); }

  /// Its values of a counter; none if the profile lacks it.
  std::span<const double> counter(const std::string& field) const;

  const Chip& chip() const;
};

/// Everything that a path holds.
struct Capture {
  std::string path;
  std::vector<std::unique_ptr<Profile>> profiles;
  std::vector<DevicePart> devices;
  std::vector<Caveat> caveats;  ///< Of the search and of every profile.
};

struct LoadOptions {
  /// By default all are.
  std::function<bool(const std::string& field)> keeps_counter;

  /// Told the share that is read, from one thread at a time.
  std::function<void(double)> progress;

  ascend::Selection selection;
};

/// Reads a file, or a folder's files in parallel. Throws InputError.
Capture load_capture(const std::string& path, const LoadOptions& options);

/// The same, for a path that was searched already.
Capture load_capture(const std::string& path, const Search& search, const LoadOptions& options);

}  // namespace opgauge
