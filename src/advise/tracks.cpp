#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "advise/advise.h"
#include "advise/kinds.h"
#include "base/wording.h"

namespace opgauge {
namespace {

constexpr size_t kMostSlices = 90'000;
constexpr size_t kMostTracks = 64;
constexpr size_t kMostLabels = 2000;
constexpr int kHostLevels = 3;

using Slices = std::vector<Tracks::Slice>;

/// Runs of slices that are each shorter than `grain`, and span no more together, become one.
Slices merged(const Slices& slices, Nanos grain) {
  Slices kept;
  Nanos longest = 0;
  for (const Tracks::Slice& slice : slices) {
    const Nanos end = slice.start + slice.duration;
    if (kept.empty() || std::max(end - kept.back().start, kept.back().duration) >= grain) {
      kept.push_back(slice);
      longest = slice.duration;
      continue;
    }
    Tracks::Slice& run = kept.back();
    run.duration = std::max(run.duration, end - run.start);
    run.count += slice.count;
    if (slice.duration > longest) run.label = slice.label;
    longest = std::max(longest, slice.duration);
  }
  return kept;
}

class TrackBuilder {
 public:
  void add(const Capture& capture, const Profile& profile) {
    origin_ = std::numeric_limits<Nanos>::max();
    for (const Task& task : profile.tasks) {
      if (task.start != kNoTime) origin_ = std::min(origin_, task.start);
    }
    for (const HostEvent& event : profile.operators) origin_ = std::min(origin_, event.start);
    label_ids_.clear();
    std::string owner;
    for (const DevicePart& device : capture.devices) {
      if (device.profile != &profile) continue;
      if (capture.profiles.size() > 1) owner = device.label + ", ";
      if (device.id != kHostDevice) add_streams(device);
    }
    add_threads(profile, owner);
  }

  Tracks finish() {
    keep_busiest_tracks();
    for (Tracks::Track& track : all_.tracks)
      std::ranges::sort(track.slices, {}, &Tracks::Slice::start);
    coarsen();
    keep_heaviest_labels();
    return std::move(all_);
  }

 private:
  Tracks::Slice slice_of(const Profile& profile, Nanos start, Nanos duration, TextId name,
                         Tracks::Work work) {
    const auto [known, is_new] = label_ids_.try_emplace(
        uint64_t{name} << 2 | static_cast<uint64_t>(work), all_.labels.size());
    if (is_new) all_.labels.push_back({std::string(profile.texts[name]), work});
    return {start - origin_, duration, known->second};
  }

  void add_streams(const DevicePart& device) {
    std::map<int32_t, Slices> streams;
    for (const Task& task : device.tasks) {
      if (task.start == kNoTime || task.count != 1) continue;
      streams[task.stream].push_back(slice_of(*device.profile, task.start, task.duration,
                                              device.profile->operator_of(task),
                                              static_cast<Tracks::Work>(task.work)));
    }
    for (auto& [stream, slices] : streams) {
      all_.tracks.push_back(
          {stream == kNone ? device.label : fmt::format("{}, stream {}", device.label, stream),
           std::move(slices)});
    }
  }

  void add_threads(const Profile& profile, const std::string& owner) {
    std::map<std::pair<int32_t, int>, Slices> levels;
    for (const HostEvent& event : profile.operators) {
      int level = 0;
      for (int32_t at = event.parent; at != kNone && level < kHostLevels; ++level)
        at = profile.operators[at].parent;
      if (level == kHostLevels) continue;
      levels[{event.thread, level}].push_back(
          slice_of(profile, event.start, event.duration, event.name, Tracks::Work::kHost));
    }
    int threads = 0;
    for (auto& [place, slices] : levels) {
      const int level = place.second;
      threads += level == 0 ? 1 : 0;
      all_.tracks.push_back({fmt::format("{}host thread {}{}", owner, threads,
                                         level > 0 ? fmt::format(", level {}", level + 1) : ""),
                             std::move(slices)});
    }
  }

  /// Devices go before hosts.
  void keep_busiest_tracks() {
    if (all_.tracks.size() <= kMostTracks) return;
    std::vector<std::tuple<bool, double, size_t>> order;
    for (size_t i = 0; i < all_.tracks.size(); ++i) {
      const Slices& slices = all_.tracks[i].slices;
      double time = 0;
      for (const Tracks::Slice& slice : slices) time += static_cast<double>(slice.duration);
      order.emplace_back(all_.labels[slices[0].label].work == Tracks::Work::kHost, -time, i);
    }
    std::ranges::sort(order);
    for (size_t i = kMostTracks; i < order.size(); ++i)
      all_.tracks[std::get<2>(order[i])].slices.clear();
    all_.tracks_left_out = static_cast<int64_t>(
        std::erase_if(all_.tracks, [](const Tracks::Track& one) { return one.slices.empty(); }));
  }

  void coarsen() {
    const auto count = [&] {
      size_t sum = 0;
      for (const Tracks::Track& track : all_.tracks) sum += track.slices.size();
      return sum;
    };
    for (Nanos grain = 1000; count() > kMostSlices && grain < INT64_MAX / 2; grain += grain / 2) {
      for (Tracks::Track& track : all_.tracks) track.slices = merged(track.slices, grain);
    }
  }

  /// Those past the limit share a label for each kind of work.
  void keep_heaviest_labels() {
    std::vector<std::pair<double, uint32_t>> order(all_.labels.size());
    for (uint32_t i = 0; i < order.size(); ++i) order[i].second = i;
    for (const Tracks::Track& track : all_.tracks) {
      for (const Tracks::Slice& slice : track.slices)
        order[slice.label].first -= static_cast<double>(slice.duration) + 1;
    }
    std::ranges::sort(order);
    std::vector<Tracks::Label> kept;
    std::vector<uint32_t> renumbered(order.size());
    std::map<std::pair<std::string, Tracks::Work>, uint32_t> places;
    for (const auto& [weight, old] : order) {
      if (weight == 0) break;
      const Tracks::Label& label = all_.labels[old];
      const std::string name =
          kept.size() < kMostLabels ? clipped(short_name(label.name), 100) : "(other)";
      const auto [place, is_new] = places.try_emplace({name, label.work}, kept.size());
      if (is_new) kept.push_back({name, label.work});
      renumbered[old] = place->second;
    }
    for (Tracks::Track& track : all_.tracks) {
      for (Tracks::Slice& slice : track.slices) slice.label = renumbered[slice.label];
    }
    all_.labels = std::move(kept);
  }

  Tracks all_;
  Nanos origin_ = 0;  ///< Each file has its own: their clocks need not agree.
  std::unordered_map<uint64_t, uint32_t> label_ids_;
};

}  // namespace

Tracks tracks_of(const Capture& capture) {
  TrackBuilder builder;
  for (const auto& profile : capture.profiles) builder.add(capture, *profile);
  return builder.finish();
}

}  // namespace opgauge
