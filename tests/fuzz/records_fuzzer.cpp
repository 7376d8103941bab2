// Cuts any bytes into slices, and checks that records lie within them and that none is made up.

#include <array>
#include <cstdlib>

#include "profile/ascend/track.h"
#include "scratch.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace opgauge;
  using namespace opgauge::ascend;
  constexpr std::array kLayouts{kCompact, kTaggedRecords, Layout{32, 2, kDeviceMagic},
                                Layout{64, 2, kDeviceMagic, false}, Layout{72}};
  if (size < 3) return 0;
  const Layout& layout = kLayouts[data[0] % kLayouts.size()];
  const size_t slice_size = 16 + data[1];
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 3, size - 3);
  const Scratch scratch;
  for (size_t slice = 0; slice * slice_size < bytes.size(); ++slice) {
    if (slice != data[2])
      scratch.write("x.0.slice_" + std::to_string(slice),
                    bytes.substr(slice * slice_size, slice_size));
  }
  const DataFiles files(scratch.path);
  Caveats caveats;
  size_t given = 0;
  files.each_record("x", layout, caveats, [&](const Record& record) {
    if (bytes.find(record.bytes) == std::string_view::npos && caveats.empty()) std::abort();
    given += record.bytes.size();
  });
  const bool is_lost_silently = given < files.size("x") && caveats.empty();
  if (given > files.size("x") || is_lost_silently) std::abort();
  files.each_entry("x", caveats, [](std::string_view, std::string_view) {});
  return 0;
}
