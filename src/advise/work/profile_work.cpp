#include "advise/work/profile_work.h"

#include <fmt/core.h>

#include <algorithm>

#include "advise/kinds.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

class Gatherer {
 public:
  void add(const Profile& profile) {
    Units units(profile);
    std::vector<bool> is_counted(profile.operators.size());
    for (const Task& task : profile.tasks) {
      if (task.work != Work::kCompute) continue;
      const Units::Unit unit = units.of(task);
      Tally& tally = unit.translation != nullptr ? tally_for(*unit.translation)[unit.name]
                                                 : uncovered_[unit.obstacle][unit.name];
      tally.time += std::chrono::nanoseconds(task.duration);
      if (unit.call == kNone || !is_counted[unit.call]) tally.calls += task.count;
      if (unit.call != kNone) is_counted[unit.call] = true;
    }
  }

  void fill(Projection& work) const {
    for (const auto& [key, entry] : cases_) {
      const auto& [op, shape, dtype, pass, assumption] = entry.translation;
      Projection::Row& row = work.rows.emplace_back(Projection::Row{"", op, shape, dtype, pass});
      row.assumption = assumption;
      row.name = std::ranges::max_element(entry.by_name, {}, [](const auto& one) {
                   return one.second.time;
                 })->first;
      for (const auto& [name, tally] : entry.by_name) {
        row.calls += tally.calls;
        row.time += tally.time;
      }
      work.total += row.time;
    }
    for (const auto& [reason, by_name] : uncovered_) {
      for (const auto& [name, tally] : by_name) {
        work.uncovered.push_back({short_name(name), std::string(reason), tally.calls, tally.time});
        work.total += tally.time;
      }
    }
    std::ranges::sort(work.rows, {}, [](const Projection::Row& row) {
      return std::tuple(-row.time, std::tie(row.op, row.shape, row.dtype, row.pass));
    });
    work.sort_uncovered();
  }

 private:
  struct Tally {
    int64_t calls = 0;
    Seconds time{0};
  };
  using ByName = std::map<std::string_view, Tally>;
  struct Entry {
    Translation translation;
    ByName by_name;
  };

  ByName& tally_for(const Translation& one) {
    const auto key = std::tie(one.op, one.shape, one.dtype, one.pass);
    auto found = cases_.find(key);
    if (found == cases_.end()) found = cases_.emplace(key, Entry{one}).first;
    return found->second.by_name;
  }

  std::map<std::tuple<std::string, std::string, std::string, Pass>, Entry, std::less<>> cases_;
  std::map<std::string_view, ByName> uncovered_;
};

}  // namespace

Projection work_of(const Capture& capture) {
  Projection work{.path = capture.path};
  Gatherer gatherer;
  for (const auto& profile : capture.profiles) gatherer.add(*profile);
  gatherer.fill(work);
  if (work.rows.empty()) {
    throw InputError(fmt::format(
        "{}: no operator in it has the shapes to run it again. opgauge profile records them; so do "
        "torch's profiler with record_shapes=True, and msprof at level 1",
        capture.path));
  }
  const DevicePart& first = capture.devices.at(0);
  work.vendor = kVendorNames[static_cast<size_t>(first.profile->vendor)];
  // A trace may list a machine's first chips only.
  const auto& chips = first.profile->chips;
  work.chip =
      first.chip().name.empty() && !chips.empty() ? chips.begin()->second.name : first.chip().name;
  return work;
}

std::string RaceCommands::operator()(const Profile& profile, const Task& task) {
  const Translation* found =
      units_.try_emplace(&profile, profile).first->second.of(task).translation;
  if (found == nullptr) return "";
  return fmt::format("opgauge compare {} --from {}", shell_word(found->op),
                     shell_word(path_.starts_with('-') ? "./" + path_ : path_));
}

}  // namespace opgauge
