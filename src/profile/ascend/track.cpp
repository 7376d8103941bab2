#include "profile/ascend/track.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace opgauge::ascend {
namespace {

enum Tag : uint8_t { kSchedule = 3, kMark = 10, kCopy = 11, kTask = 12, kFlip = 14, kBlocks = 15 };

struct Mark {
  enum Kind : uint16_t {
    kModelStart = 0,
    kModelEnd = 1,
    kForwardStart = 2,
    kBackwardEnd = 3,
    kStepStart = 60'000,
    kStepEnd = 60'001,
  };

  Moment time;
  uint16_t kind;
  uint32_t model;
  uint64_t number;
};

/// A model's runs are numbered from 1 as they start. Steps keep the numbers that they were given.
std::vector<Iteration> iterations_of(std::vector<Mark>& marks) {
  std::ranges::sort(marks, {},
                    [](const Mark& mark) { return std::tie(mark.time, mark.number, mark.kind); });
  std::vector<Iteration> iterations;
  std::map<uint32_t, uint64_t> runs;
  std::map<std::pair<uint32_t, uint64_t>, Iteration> open;
  for (const Mark& mark : marks) {
    const bool is_step = mark.kind >= Mark::kStepStart;
    const std::pair key(is_step ? kNoId : mark.model, is_step ? mark.number : 0);
    if (mark.kind == Mark::kModelStart || mark.kind == Mark::kStepStart) {
      open[key] = {key.first, is_step ? mark.number : ++runs[mark.model], mark.time, mark.time};
    }
    const auto found = open.find(key);
    if (found == open.end()) continue;
    Iteration& iteration = found->second;
    if (mark.kind == Mark::kForwardStart && !iteration.forward_start)
      iteration.forward_start = mark.time;
    if (mark.kind == Mark::kBackwardEnd) iteration.backward_end = mark.time;
    if (mark.kind != Mark::kModelEnd && mark.kind != Mark::kStepEnd) continue;
    iteration.end = mark.time;
    iterations.push_back(iteration);
    open.erase(found);
  }
  return iterations;
}

}  // namespace

Track read_track(const Folder& folder, bool has_wide_streams, Caveats& caveats) {
  constexpr Layout kFixed{.size = 40, .magic_at = 2, .magic = 40};
  Track track;
  std::vector<Mark> marks;
  const size_t mark_at = kLongIdChips.has(folder.chip) ? 32 : 36;
  folder.data.each_record(
      "ts_track.data", folder.chip == 0 ? kTaggedRecords : kFixed, caveats,
      [&](const Record& record) {
        const Moment time = folder.clock.device_moment(record.u64(8));
        const TaskKey key{record.u16(18), record.u16(16)};
        switch (record.u8(1)) {
          case kSchedule:
            return track.schedule.push_back({folder.clock.device_moment(record.u64(16)),
                                             {record.u16(14), record.u16(12)},
                                             record.u16(8),
                                             record.u16(10)});
          case kMark:
            return marks.push_back({time, record.u16(mark_at), record.u32(24), record.u64(16)});
          case kCopy:
            return track.copy_states.push_back({time, key, 0, record.u8(20)});
          case kTask:
            return track.task_states.push_back({time, key, record.u16(20), record.u8(22)});
          case kFlip:
            if (!folder.has_batches || kLongIdChips.has(folder.chip)) return;
            return track.flips.push_back(
                flip_at(time, {record.u16(22), key.stream}, record.u16(18)));
          case kBlocks:
            return track.block_counts.push_back(
                {time, unpack_ids(record.u16(16), record.u16(18), has_wide_streams),
                 record.u32(20)});
          default:
            return;
        }
      });
  track.iterations = iterations_of(marks);
  return track;
}

}  // namespace opgauge::ascend
