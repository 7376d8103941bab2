#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "advise/study.h"
#include "base/wording.h"

namespace opgauge {
namespace {

/// A device's calls of each collective, in order.
using Collectives = std::map<std::string, std::vector<size_t>>;

/// Ids mean something only inside one file, so collectives are known by name and group.
Collectives collectives_of(const DevicePart& device, bool by_type) {
  const Profile& profile = *device.profile;
  Collectives calls;
  for (size_t i = 0; i < device.tasks.size(); ++i) {
    const Task& task = device.tasks[i];
    if (task.work != Work::kCommunication || task.count != 1) continue;
    const CallSignature& signature = profile.signatures[task.signature];
    std::string name(profile.texts[by_type ? profile.operator_of(task) : task.name]);
    // Without a type, Ascend's name still starts with it: hcom_allReduce__868_0_1.
    if (by_type && name.starts_with("hcom_")) name = name.substr(0, name.find("__"));
    calls[fmt::format("{}\n{}\n{}", name, profile.texts[signature.arguments],
                      by_type && task.caller == kNone ? profile.texts[signature.input_shapes] : "")]
        .push_back(i);
  }
  return calls;
}

bool take_recorded(Study& study) {
  const std::span<const double> waits = study.device.counter("peer_wait");
  for (size_t i = 0; i < waits.size(); ++i) {
    const auto longest = static_cast<double>(study.device.tasks[i].duration);
    if (waits[i] > 0) study.peer_wait[i] = std::llround(std::min(1000 * waits[i], longest));
  }
  return !waits.empty();
}

/// A call that takes many times as long as the fastest of its kind cannot all be transfer.
void estimate_from_outliers(Study& study) {
  constexpr Nanos kTimes = 20;
  constexpr Nanos kShortest = 5'000'000;
  const std::span<const Task> tasks = study.device.tasks;
  for (const auto& [name, calls] : collectives_of(study.device, true)) {
    const auto duration = [&](size_t call) { return tasks[call].duration; };
    // Tiny messages say nothing about how long a large one may take.
    const Nanos fastest = std::max<Nanos>(100'000, duration(std::ranges::min(calls, {}, duration)));
    const Nanos limit = std::max(kShortest, kTimes * fastest);
    Nanos longest_usual = 0;
    for (const size_t call : calls) {
      if (duration(call) <= limit) longest_usual = std::max(longest_usual, duration(call));
    }
    for (const size_t call : calls) {
      if (duration(call) > std::max(limit, 3 * longest_usual)) {
        study.peer_wait[call] = duration(call) - longest_usual;
      }
    }
  }
}

/// All ranks leave a collective together, so the last to arrive is the one with the shortest call,
/// and that is the transfer. This needs no common clock.
void compare_ranks(std::vector<Study>& studies) {
  std::map<std::string, std::vector<std::pair<Study*, std::vector<size_t>>>> members;
  for (Study& study : studies) {
    if (study.trust.withheld(kOnDurations) != nullptr) continue;
    for (auto& [name, calls] : collectives_of(study.device, false)) {
      members[name].emplace_back(&study, std::move(calls));
    }
  }
  for (const auto& [name, ranks] : members) {
    if (ranks.size() < 2) continue;
    // Captures that began at different calls end together more often than not.
    const size_t count = std::ranges::min(ranks, {}, [](const auto& rank) {
                           return rank.second.size();
                         }).second.size();
    for (size_t from_end = 1; from_end <= count; ++from_end) {
      const auto call_of = [&](const auto& rank) {
        return rank.second[rank.second.size() - from_end];
      };
      const auto duration = [&](const auto& rank) {
        return rank.first->device.tasks[call_of(rank)].duration;
      };
      const Nanos transfer = duration(*std::ranges::min_element(ranks, {}, duration));
      for (const auto& rank : ranks) {
        rank.first->peer_wait[call_of(rank)] = duration(rank) - transfer;
        rank.first->peer_wait_method = "ranks";
      }
    }
  }
}

Nanos sum_of(const std::vector<Nanos>& times) {
  Nanos sum = 0;
  for (const Nanos time : times) sum += time;
  return sum;
}

void find_stragglers(std::vector<Study>& studies) {
  constexpr double kMargin = 0.05;
  std::vector<Nanos> computes;
  std::vector<Nanos> waits;
  for (const Study& study : studies) {
    computes.push_back(study.total_of(Work::kCompute));
    waits.push_back(sum_of(study.peer_wait));
  }
  const auto median = [](std::vector<Nanos> times, size_t place) {
    std::ranges::nth_element(times, times.begin() + static_cast<ptrdiff_t>(place));
    return static_cast<double>(times[place]);
  };
  const double usual_compute = median(computes, (studies.size() - 1) / 2);
  const double usual_wait = median(waits, studies.size() / 2);
  for (size_t i = 0; i < studies.size(); ++i) {
    Study& study = studies[i];
    const auto compute = static_cast<double>(computes[i]);
    const auto wait = static_cast<double>(waits[i]);
    const double busy = compute + static_cast<double>(study.total_of(Work::kCommunication));
    if (usual_compute > 0 && compute > (1 + kMargin) * usual_compute) {
      study.straggling = fmt::format("it computes for {}, and the others for {}",
                                     duration_text(compute), duration_text(usual_compute));
    } else if (study.peer_wait_method == "ranks" && 2 * wait < usual_wait &&
               usual_wait - wait > kMargin * busy) {
      study.straggling =
          fmt::format("it reaches collectives last: it waits {} there, and the others {}",
                      duration_text(wait), duration_text(usual_wait));
    }
  }
}

}  // namespace

void find_waits(std::vector<Study>& studies) {
  for (Study& study : studies) {
    if (study.total_of(Work::kCommunication) == 0) continue;
    study.peer_wait.resize(study.device.tasks.size());
    study.peer_wait_method = take_recorded(study) ? "tasks" : "outliers";
    if (study.peer_wait_method == "outliers") estimate_from_outliers(study);
  }
  if (studies.size() < 2) return;
  for (Study& study : studies) study.peer_wait.resize(study.device.tasks.size());
  compare_ranks(studies);
  find_stragglers(studies);
}

}  // namespace opgauge
