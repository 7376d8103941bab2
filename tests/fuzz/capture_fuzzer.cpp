// Unpacks a whole capture from the input, and takes it through every decoder, calculator and
// report. After a byte that selects the mode, each file is "\n==NAME\n" and its content.

#include <cstdlib>

#include "base/error.h"
#include "profile/ascend/reports/reports.h"
#include "profile/ascend/to_profile.h"
#include "profile/link.h"
#include "scratch.h"

namespace opgauge {
namespace {

bool is_plain_name(std::string_view name) {
  const size_t slash = name.rfind('/');
  const std::string_view folder = name.substr(0, slash);
  const bool is_known = folder == "host" || folder == "host/data" || folder == "device_0" ||
                        folder == "device_0/data";
  return is_known && name.size() < 100 && name.size() > folder.size() + 5 &&
         name.find('\0') == std::string_view::npos;
}

void unpack(std::string_view input, const Scratch& scratch) {
  constexpr std::string_view kMark = "\n==";
  for (size_t at = input.find(kMark); at != std::string_view::npos;) {
    const size_t next = input.find(kMark, at + kMark.size());
    const std::string_view entry = input.substr(0, next).substr(at + kMark.size());
    const std::string_view name = entry.substr(0, entry.find('\n'));
    if (is_plain_name(name) && name.size() < entry.size())
      scratch.write(std::string(name), entry.substr(name.size() + 1));
    at = next;
  }
}

void decode(const Scratch& scratch, const ascend::Selection& selection) {
  ascend::Captures captures;
  ascend::RawCapture& capture =
      *captures.emplace_back(std::make_unique<ascend::RawCapture>(scratch.path, selection));
  ExportPlan plan;
  capture.add_to(plan);
  capture.calculate();
  for (const ExportTable& table : ascend::reports_of(captures)) {
    table.each_row([&](std::span<const ExportCell> row) {
      if (row.size() != table.titles.size()) std::abort();
    });
  }
  Draft timeline(scratch.path / "msprof.json");
  ascend::write_timeline(captures, timeline);
  Profile profile;
  ascend::add_to_profile(capture, profile);
  link(profile);
}

}  // namespace
}  // namespace opgauge

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const opgauge::Scratch scratch;
  opgauge::unpack({reinterpret_cast<const char*>(data), size}, scratch);
  opgauge::ascend::Selection selection;
  if (data[0] % 2 == 1) selection.iteration = 1;
  try {
    opgauge::decode(scratch, selection);
  } catch (const opgauge::InputError&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
