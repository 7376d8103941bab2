#include "profile/capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "profile/ascend/to_profile.h"
#include "profile/link.h"
#include "profile/profile_file.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

class Progress {
 public:
  Progress(const Search& search, const LoadOptions& options) : options_(options) {
    for (const auto& source : search.sources) {
      for (const std::string& file : source) {
        std::error_code error;
        const uintmax_t size = fs::file_size(file, error);
        total_ += error ? 0 : static_cast<double>(size);
      }
    }
  }

  void add(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    done_ += static_cast<double>(bytes);
    if (options_.progress && total_ > 0) options_.progress(std::min(1.0, done_ / total_));
  }

 private:
  const LoadOptions& options_;
  std::mutex mutex_;
  double total_ = 0;
  double done_ = 0;
};

std::unique_ptr<Profile> read_source(const std::vector<std::string>& files,
                                     const LoadOptions& options, Progress& progress) {
  auto profile = std::make_unique<Profile>();
  profile->keeps_counter = options.keeps_counter;
  for (const std::string& path : files) {
    try {
      if (std::error_code error; fs::is_directory(path, error)) {
        ascend::RawCapture raw(path, options.selection);
        raw.calculate();
        ascend::add_to_profile(raw, *profile);
      } else {
        ProfileFile(path, [&](int64_t bytes) { progress.add(bytes); }).read(*profile);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot read '{}': {}", path, error.what()));
    }
  }
  profile->keeps_counter = nullptr;
  link(*profile);
  return profile;
}

/// A trace and its gzipped copy are one run.
bool is_same_run(const Profile& a, const Profile& b) {
  const auto stem = [](const Profile& profile) {
    const std::string& path = profile.files[0];
    return path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path;
  };
  return stem(a) == stem(b) && a.tasks.size() == b.tasks.size();
}

/// Exports of one capture differ in their start times by microseconds.
bool is_export_of(const Profile& table, const Profile& raw) {
  constexpr Nanos kLargestShift = 200'000;
  if (table.format == raw.format || table.vendor != Vendor::kAscend) return false;
  const auto first = std::ranges::find(table.tasks, true, &Task::is_execution);
  const auto twin = std::ranges::find(raw.tasks, true, &Task::is_execution);
  return first != table.tasks.end() && twin != raw.tasks.end() && first->start != kNoTime &&
         first->device == twin->device && std::abs(first->start - twin->start) < kLargestShift &&
         table.texts[first->name] == raw.texts[twin->name];
}

std::string short_path(const Capture& capture, const Profile& profile) {
  return fs::path(profile.files[0]).lexically_relative(capture.path).string();
}

void add_devices(Capture& capture) {
  std::multiset<std::string> labels;
  for (const auto& profile : capture.profiles) {
    const auto parts = profile->devices();
    for (const std::span<const Task> tasks : parts) {
      const int32_t id = tasks[0].device;
      std::string label = id == kHostDevice ? "cpu" : fmt::format("device {}", id);
      const std::optional<int64_t> rank = profile->rank;
      if (rank && capture.profiles.size() > 1) {
        label = parts.size() > 1 ? fmt::format("rank {} {}", *rank, label)
                                 : fmt::format("rank {}", *rank);
      }
      labels.insert(label);
      capture.devices.push_back({profile.get(), tasks, id, label});
    }
  }
  for (DevicePart& device : capture.devices) {
    if (labels.count(device.label) > 1)
      device.label += " of " + short_path(capture, *device.profile);
  }
}

}  // namespace

std::span<const double> DevicePart::counter(const std::string& field) const {
  const auto found = profile->counters.find(field);
  if (found == profile->counters.end() || found->second.values.empty()) return {};
  return std::span(found->second.values).subspan(first_row(), tasks.size());
}

const Chip& DevicePart::chip() const {
  static const Chip kNameless;
  const auto found = profile->chips.find(id);
  return found != profile->chips.end() ? found->second : kNameless;
}

Capture load_capture(const std::string& path, const LoadOptions& options) {
  return load_capture(path, search_path(path), options);
}

Capture load_capture(const std::string& path, const Search& search, const LoadOptions& options) {
  Progress progress(search, options);
  std::vector<std::unique_ptr<Profile>> profiles(search.sources.size());
  std::vector<std::string> faults(profiles.size());
  parallel_for(std::ssize(profiles), [&](int64_t index) {
    try {
      profiles[index] = read_source(search.sources[index], options, progress);
    } catch (const InputError& fault) {
      faults[index] = fault.what();
    }
  });

  std::vector<bool> is_export(profiles.size());
  for (const auto& raw : profiles) {
    for (size_t index = 0; raw && raw->format == "ascend-raw" && index < profiles.size(); ++index) {
      if (profiles[index] && is_export_of(*profiles[index], *raw)) is_export[index] = true;
    }
  }
  Capture capture{.path = path, .caveats = search.caveats};
  for (size_t index = 0; index < profiles.size(); ++index) {
    const std::string& file = search.sources[index][0];
    if (!profiles[index]) {
      capture.caveats.push_back(
          {Caveat::Severity::kWarning, "unreadable-files", "Left out: " + faults[index], file, 1});
    } else if (is_export[index] || (!capture.profiles.empty() &&
                                    is_same_run(*capture.profiles.back(), *profiles[index]))) {
      tally(capture.caveats, {Caveat::Severity::kNote,
                              "passed-over",
                              "Packed or exported copies of another profile were left out",
                              path,
                              1,
                              {file}});
    } else {
      const std::vector<Caveat>& own = profiles[index]->caveats;
      capture.caveats.insert(capture.caveats.end(), own.begin(), own.end());
      capture.profiles.push_back(std::move(profiles[index]));
    }
  }
  if (capture.profiles.empty()) throw InputError(faults[0]);
  add_devices(capture);
  return capture;
}

}  // namespace opgauge
