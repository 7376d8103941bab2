#include <algorithm>

#include "base/large_vector.h"
#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

constexpr Layout kStarsLayout{128, 2, kDeviceMagic};
constexpr std::string_view kStarsFile = "ffts_profile.data";

enum Kind : uint8_t { kTask = 40, kBlock = 41, kLongIdTask = 42 };
enum Mode : uint8_t { kCubeOnly = 0, kSubtasks = 4, kMixedOnCube = 5 };

Reading reading_in(const Record& record, size_t cycles_at, size_t counts_at, size_t slots = 8) {
  Reading reading{static_cast<double>(record.u64(cycles_at))};
  for (size_t i = 0; i < slots; ++i)
    reading.counts[i] = static_cast<double>(record.u64(counts_at + 8 * i));
  return reading;
}

std::vector<CounterRecord> core_counters(const Device& device, std::string_view file,
                                         bool is_vector, Caveats& caveats) {
  std::vector<CounterRecord> counters;
  device.folder.data.each_record(
      file, {128, 2, kDeviceMagic, false}, caveats, [&](const Record& record) {
        counters.push_back({.key = {record.u16(6), static_cast<uint16_t>(record.u32(96) & 0x7FF)},
                            .is_vector = is_vector,
                            .reading = reading_in(record, 16, 32)});
      });
  return counters;
}

/// A record of a task's main cores, or a part of what its other cores did.
struct StarsRecord {
  CounterRecord counters;
  Moment start;
  bool is_main;
};

std::optional<StarsRecord> decode(const Device& device, const Record& record) {
  const int kind = record.u8(0) & 63;
  StarsRecord one{
      .counters = {.end = device.moment(record.u64(120)), .key = device.key_in(record, 4)},
      .start = device.moment(record.u64(112))};
  CounterRecord& counters = one.counters;
  if (kLongIdChips.has(device.folder.chip)) {
    if (kind != kLongIdTask) return std::nullopt;
    one.is_main = (record.u8(17) & 1) != 0;
    counters.is_vector = (record.u8(20) & 1) != 0;
    counters.reading = reading_in(record, 8, 32, 10);
    counters.reading.micros = device.folder.clock.micros_of(record.u64(120) - record.u64(112));
    return one;
  }
  if (kind != kTask && kind != kBlock) return std::nullopt;
  const int mode = record.u16(20) >> 13;
  const bool is_on_cube = mode == kCubeOnly || mode == kMixedOnCube ||
                          (mode == kSubtasks && (record.u8(16) == 0 || record.u8(16) == 6));
  one.is_main = kind == kTask;
  counters.context = mode == kSubtasks ? record.u16(18) : kNoId;
  counters.is_vector = one.is_main ? !is_on_cube : (record.u8(20) & 1) != 0;
  counters.reading = reading_in(record, 32, 48);
  return one;
}

/// Adds up what the other kind of core did for each mixed task. A task has up to a hundred such
/// records, so they are read a second time instead of being kept.
void add_other_sides(Device& device, const std::vector<KeyIndex::Entry>& mains) {
  const KeyIndex index(mains);
  Caveats known;
  device.folder.data.each_record(kStarsFile, kStarsLayout, known, [&](const Record& record) {
    if ((record.u8(0) & 63) == kTask) return;
    const auto part = decode(device, record);
    if (!part || part->is_main) return;
    const CounterRecord& more = part->counters;
    if (more.end < device.wanted_records.first || more.end > device.wanted_records.second) return;
    const int32_t owner = latest(index.find(more.key.id(), more.context), more.end);
    if (owner == kNone || device.counters[owner].is_vector == more.is_vector) return;
    int32_t& other = device.counters[owner].other;
    if (other == kNone) {
      other = static_cast<int32_t>(device.other_readings.size());
      device.other_readings.emplace_back();
    }
    Reading& sum = device.other_readings[other];
    sum.cycles += more.reading.cycles;
    sum.micros = more.reading.micros;
    std::ranges::transform(sum.counts, more.reading.counts, sum.counts.begin(), std::plus());
  });
}

}  // namespace

void read_cube_counters(Device& device, Caveats& caveats) {
  device.counters = core_counters(device, "aicore.data", false, caveats);
}

void read_vector_counters(Device& device, Caveats& caveats) {
  device.vector_counters = core_counters(device, "aiVectorCore.data", true, caveats);
}

void read_tagged_counters(Device& device, Caveats& caveats) {
  constexpr int kTag = 4;
  device.folder.data.each_record("aicore.data", kTaggedRecords, caveats, [&](const Record& record) {
    if (record.u8(1) != kTag) return;
    device.counters.push_back({.key = {record.u16(12), record.u16(10)},
                               .blocks = record.u16(104),
                               .reading = reading_in(record, 88, 24)});
  });
}

void read_stars_counters(Device& device, Caveats& caveats) {
  const bool can_overflow = !kLongIdChips.has(device.folder.chip);
  std::vector<KeyIndex::Entry> mains;
  bool has_parts = false;
  reserve_large(device.counters, device.folder.data.likely_records(kStarsFile, kStarsLayout));
  device.folder.data.each_record(kStarsFile, kStarsLayout, caveats, [&](const Record& record) {
    const auto one = decode(device, record);
    if (!one) return;
    const CounterRecord& counters = one->counters;
    has_parts |= !one->is_main;
    if (!one->is_main || counters.end < device.wanted_records.first ||
        counters.end > device.wanted_records.second)
      return;
    if (can_overflow && (record.u16(16) >> 10 & 1) != 0)
      return record.skip("its counters overflowed");
    mains.push_back(
        {counters.key.id(), counters.context, static_cast<uint32_t>(mains.size()), one->start});
    device.counters.push_back(counters);
  });
  if (has_parts && kTwoSidedChips.has(device.folder.chip)) add_other_sides(device, mains);
}

}  // namespace opgauge::ascend
