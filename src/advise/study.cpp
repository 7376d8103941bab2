#include "advise/study.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"

namespace opgauge {

Study::Study(const DevicePart& of, const std::optional<Peaks>& given_peaks)
    : device(of),
      trust(of),
      timeline(trust.has_timeline ? Timeline(of) : Timeline()),
      groups(of, trust.has_bad_duration),
      peaks(given_peaks ? given_peaks : peaks_of(of.chip().name)) {
  place_on_roofline(groups.workloads, *of.profile, peaks);
  for (const Task& task : of.tasks) totals_[static_cast<size_t>(task.work)].add(task);
}

std::vector<Study> study_devices(const Capture& capture, const std::optional<Peaks>& given_peaks) {
  std::vector<std::optional<Study>> done(capture.devices.size());
  parallel_for(std::ssize(done),
               [&](int64_t i) { done[i].emplace(capture.devices[i], given_peaks); });
  std::vector<Study> studies;
  studies.reserve(done.size());
  for (std::optional<Study>& study : done) {
    if (study) studies.push_back(std::move(*study));
  }
  find_waits(studies);
  return studies;
}

std::vector<Caveat> caveats_of(const Capture& capture, const std::vector<Study>& studies) {
  std::vector<Caveat> all = capture.caveats;
  for (const auto& profile : capture.profiles) {
    for (Caveat& caveat : check_emptiness(*profile)) all.push_back(std::move(caveat));
  }
  for (const Study& study : studies) {
    for (Caveat caveat : study.trust.caveats) {
      if (studies.size() > 1) caveat.message += " (" + study.device.label + ")";
      all.push_back(std::move(caveat));
    }
  }
  std::vector<Caveat> sorted;
  using enum Caveat::Severity;
  for (const auto severity : {kBroken, kWarning, kNote}) {
    std::ranges::copy_if(all, std::back_inserter(sorted),
                         [&](const Caveat& caveat) { return caveat.severity == severity; });
  }
  return sorted;
}

ProfileSource source_of(const Capture& capture) {
  ProfileSource source{.path = capture.path};
  std::vector<std::string> formats;
  std::vector<std::string> vendors;
  const auto add_once = [](std::vector<std::string>& names, std::string_view name) {
    if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
  };
  for (const auto& profile : capture.profiles) {
    add_once(formats, profile->format);
    add_once(vendors, kVendorNames[static_cast<size_t>(profile->vendor)]);
    source.files.insert(source.files.end(), profile->files.begin(), profile->files.end());
  }
  source.format = join(formats, ", ");
  source.vendor = join(vendors, ", ");
  return source;
}

}  // namespace opgauge
