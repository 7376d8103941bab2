#include <algorithm>

#include "base/text.h"
#include "profile/ascend/calculators/calculators.h"
#include "profile/ascend/formula.h"

namespace opgauge::ascend {
namespace {

enum Unit : uint8_t { kL2 = 1, kSmmu = 2 };

struct Rates {
  Chips chips;
  std::string_view first;  ///< Empty where msprof gives none.
  std::string_view second;
};

constexpr std::array kHitsAndVictims{
    Rates{{1}, "5b/59", "5c/59"},
    Rates{{2, 3, 4}, "6a/78+79", "71/78+79"},
    Rates{{5, 7, 8, 11}, "", "9c/fb+fc"},
    Rates{{15, 16}, "", "74+75/00"},
};
constexpr Rates kHitsAndMisses{kAllChips, "8c+8d/8a", "2/8a"};

std::vector<CacheRecord> rated(const Device& device, Unit unit, const Rates& rates,
                               const std::string& list, Caveats& caveats) {
  const auto first = Formula::over(events_in(list), rates.first);
  const auto second = Formula::over(events_in(list), rates.second);
  const bool has_long_ids = kLongIdChips.has(device.folder.chip);
  std::vector<CacheRecord> records;
  int64_t unnamed = 0;
  const auto add = [&](const Record& record, size_t ids_at, size_t counts_at) {
    if (!second || (!first && !rates.first.empty())) {
      ++unnamed;
      return;
    }
    Counts counts{};
    for (size_t i = 0; i < 8; ++i) counts[i] = static_cast<double>(record.u64(counts_at + 8 * i));
    records.push_back(
        {device.key_in(record, ids_at), first ? (*first)(counts) : NAN, (*second)(counts)});
  };
  if (unit == kL2) {
    device.folder.data.each_record("l2_cache.data", {72}, caveats,
                                   [&](const Record& record) { add(record, 2, 8); });
  }
  // Both calculators read this file, and one reports its damage.
  Caveats reported_elsewhere;
  device.folder.data.each_record("socpmu.data", {80}, unit == kL2 ? caveats : reported_elsewhere,
                                 [&](const Record& record) {
                                   if (record.u16(has_long_ids ? 6 : 14) == unit)
                                     add(record, has_long_ids ? 12 : 10, 16);
                                 });
  if (unnamed > 0) {
    caveats.push_back({Caveat::Severity::kWarning, "missing-events",
                       std::string("sample.json lacks an event that ") +
                           (unit == kL2 ? "l2_cache" : "soc_pmu") + " needs",
                       device.folder.path, unnamed});
  }
  return records;
}

}  // namespace

void rate_l2(Device& device, Caveats& caveats) {
  const Rates& rates = *std::ranges::find_if(
      kHitsAndVictims, [&](const Rates& one) { return one.chips.has(device.folder.chip); });
  device.l2 =
      rated(device, kL2, rates, device.folder.setting({"l2CacheTaskProfilingEvents"}), caveats);
}

void rate_tlb(Device& device, Caveats& caveats) {
  std::string list;
  for (const std::string& entry : split(device.folder.setting({"npuEvents"}), ';')) {
    if (entry.starts_with("SMMU:")) list = entry.substr(entry.find(':') + 1);
  }
  device.tlb = rated(device, kSmmu, kHitsAndMisses, list, caveats);
}

}  // namespace opgauge::ascend
