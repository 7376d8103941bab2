#include "profile/ascend/task_key.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/large_vector.h"

namespace opgauge::ascend {

TaskKey unpack_ids(uint16_t first, uint16_t second, bool is_wide, int entry_type) {
  const auto key = [](int task, int stream) {
    return TaskKey{static_cast<uint32_t>(task), static_cast<uint16_t>(stream)};
  };
  if (is_wide) {
    const bool is_swapped = (first & 0x8000) != 0 && entry_type != 3 && entry_type != 4;
    return is_swapped ? key((second & 0x8000) | (first & 0x7FFF), second & 0x7FFF)
                      : key(second, first & 0x7FFF);
  }
  if ((first & 0x1000) != 0) return key((second & 0x1FFF) | (first & 0xE000), first & 0x7FF);
  if ((first & 0x2000) != 0) return key((first & 0x0FFF) | (second & 0xF000), second & 0x7FF);
  return key(second, first & 0x7FF);
}

void assign_batches(const std::vector<Flip>& flips, const std::vector<TimedKey>& keys) {
  struct Batch {
    Flip end;
    Moment last_high = -HUGE_VAL;  ///< The last task whose id is not below the flip's.
  };
  std::map<uint16_t, std::vector<Batch>> streams;
  for (const Flip& flip : flips) streams[flip.key.stream].push_back({flip});
  const auto end_of = [](const Batch& batch) { return batch.end.time; };
  for (auto& [stream, batches] : streams) std::ranges::sort(batches, {}, end_of);
  for (const bool are_highs_known : {false, true}) {
    for (const auto& [time, key] : keys) {
      std::vector<Batch>& batches = streams[key->stream];
      const auto batch = std::ranges::upper_bound(batches, time, {}, end_of);
      key->batch = batch - batches.begin();
      if (batch == batches.end()) continue;
      if (key->task >= batch->end.key.task) batch->last_high = std::max(batch->last_high, time);
      if (are_highs_known && time > batch->last_high) ++key->batch;
    }
  }
}

KeyIndex::KeyIndex(const std::vector<Entry>& entries)
    : starts_(std::bit_ceil(entries.size() + 1) + 1) {
  for (const Entry& entry : entries) ++starts_[bucket_of(entry.id)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  reserve_large(entries_, entries.size());
  entries_.resize(entries.size());
  // From the back, so that a bucket keeps the order that it will most likely have.
  for (size_t i = entries.size(); i-- > 0;)
    entries_[--starts_[bucket_of(entries[i].id)]] = entries[i];
  for (size_t bucket = 0; bucket + 1 < starts_.size(); ++bucket) {
    if (starts_[bucket + 1] - starts_[bucket] < 2) continue;
    std::ranges::sort(
        entries_.begin() + starts_[bucket], entries_.begin() + starts_[bucket + 1], {},
        [](const Entry& one) { return std::tie(one.id, one.context, one.time, one.index); });
  }
}

/// Neighbouring tasks get neighbouring buckets, since they are looked up together.
size_t KeyIndex::bucket_of(uint64_t id) const {
  return (id + ((id >> 32) * 0x9E3779B97F4A7C15 >> 32)) & (starts_.size() - 2);
}

KeyIndex::Group KeyIndex::find(uint64_t id, uint32_t context) const {
  const size_t bucket = bucket_of(id);
  const Group all(entries_.data() + starts_[bucket], entries_.data() + starts_[bucket + 1]);
  return std::ranges::equal_range(all, std::pair(id, context), {},
                                  [](const Entry& one) { return std::pair(one.id, one.context); });
}

void KeyIndex::each_group(const std::function<void(Group)>& take) const {
  for (auto first = entries_.begin(); first != entries_.end();) {
    const auto last = std::find_if(first, entries_.end(), [&](const Entry& one) {
      return one.id != first->id || one.context != first->context;
    });
    take(Group(std::exchange(first, last), last));
  }
}

int32_t latest(KeyIndex::Group group, Moment time) {
  if (group.empty()) return kNone;
  const auto after = std::ranges::upper_bound(group, time, {}, &KeyIndex::Entry::time);
  return static_cast<int32_t>((after == group.begin() ? after : after - 1)->index);
}

}  // namespace opgauge::ascend
