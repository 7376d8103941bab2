#include <algorithm>
#include <array>
#include <span>

#include "device/meter.h"
#include "device/vendor_library.h"

namespace opgauge {
namespace {

struct Chip {
  int card = 0;
  int number = 0;
};

/// Devices are numbered through the chips of each card in turn.
std::optional<Chip> find_chip(VendorLibrary& dcmi, int index) {
  constexpr int kMostCards = 64;
  std::array<int, kMostCards> cards{};
  int count = 0;
  if (!dcmi.call("dcmi_init") ||
      !dcmi.call("dcmi_get_card_list", &count, cards.data(), kMostCards)) {
    return std::nullopt;
  }
  for (const int card : std::span(cards).first(std::clamp(count, 0, kMostCards))) {
    int chips = 0;
    if (!dcmi.call("dcmi_get_device_num_in_card", card, &chips)) return std::nullopt;
    if (index < chips) return Chip{card, index};
    index -= chips;
  }
  return std::nullopt;
}

}  // namespace

Meter dcmi_meter(int index) {
  VendorLibrary dcmi({"libdcmi.so", "/usr/local/dcmi/libdcmi.so",
                      "/usr/local/Ascend/driver/lib64/driver/libdcmi.so"});
  const std::optional<Chip> chip = find_chip(dcmi, index);
  return [dcmi, chip]() mutable {
    const auto missing = [&] {
      return Measured::absent("DCMI: " +
                              (dcmi.problem().empty() ? "no such device" : dcmi.problem()));
    };
    if (!chip) return MeterSample{missing(), missing()};
    const auto rate = [&](int unit) {
      unsigned percent = 0;
      return dcmi.call("dcmi_get_device_utilization_rate", chip->card, chip->number, unit, &percent)
                 ? Measured{percent}
                 : missing();
    };
    constexpr int kAiCore = 2;
    constexpr int kVectorCore = 12;
    const Measured cube = rate(kAiCore);
    const Measured vector = rate(kVectorCore);
    int deciwatts = 0;
    return MeterSample{dcmi.call("dcmi_get_device_power_info", chip->card, chip->number, &deciwatts)
                           ? Measured{deciwatts * 0.1}
                           : missing(),
                       vector.value > cube.value ? vector : cube};
  };
}

}  // namespace opgauge
