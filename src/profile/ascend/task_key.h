#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "profile/ascend/chips.h"
#include "profile/ascend/clock.h"

namespace opgauge::ascend {

struct TaskKey {
  uint32_t task = 0;
  uint16_t stream = 0;
  uint16_t batch = 0;  ///< How often the stream's task ids have wrapped.

  uint64_t id() const { return uint64_t{stream} << 48 | uint64_t{batch} << 32 | task; }
  uint64_t unbatched() const { return TaskKey{task, stream}.id(); }
};

/// A STARS record holds its stream and task in two words, which may have traded bits.
TaskKey unpack_ids(uint16_t first, uint16_t second, bool is_wide, int entry_type = 0);

/// Where a stream's task ids start over.
struct Flip {
  Moment time;
  TaskKey key;  ///< Tasks with lower ids slipped in just before it.
};

/// A destroyed stream's flip has the largest count.
inline Flip flip_at(Moment time, TaskKey key, uint16_t count) {
  return {time, {count == UINT16_MAX ? 0 : key.task, key.stream}};
}

struct TimedKey {
  Moment time;
  TaskKey* key;
};

/// Gives each key the number of its stream's flips up to its time.
void assign_batches(const std::vector<Flip>& flips, const std::vector<TimedKey>& keys);

template <typename Records, typename Time>
void assign_batches(const std::vector<Flip>& flips, Records& records, Time time) {
  if (flips.empty()) return;
  std::vector<TimedKey> keys;
  keys.reserve(records.size());
  for (auto& record : records) keys.push_back({record.*time, &record.key});
  assign_batches(flips, keys);
}

/// Finds records by task and context, in time that does not grow with their number.
class KeyIndex {
 public:
  struct Entry {
    uint64_t id;
    uint32_t context;
    uint32_t index;
    Moment time;
  };
  using Group = std::span<const Entry>;  ///< Of one task and context, by time and then by index.

  explicit KeyIndex(const std::vector<Entry>& entries);

  Group find(uint64_t id, uint32_t context = kNoId) const;
  void each_group(const std::function<void(Group)>& take) const;

 private:
  size_t bucket_of(uint64_t id) const;

  std::vector<uint32_t> starts_;
  std::vector<Entry> entries_;
};

/// The index of the last entry at or before `time`, else of the first; `kNone` in an empty group.
int32_t latest(KeyIndex::Group group, Moment time);

}  // namespace opgauge::ascend
