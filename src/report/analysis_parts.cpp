#include "report/analysis_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"

namespace opgauge {
namespace {

size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string wrapped(std::string_view lead, std::string_view text, Style style, bool colour) {
  constexpr size_t kWidth = 100;
  const size_t indent = characters(lead);
  std::string all(lead);
  std::string line;
  for (const std::string& word : split(text, ' ')) {
    if (!line.empty() && indent + characters(line) + 1 + characters(word) > kWidth) {
      all += styled(line, style, colour) + "\n" + std::string(indent, ' ');
      line.clear();
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return all + styled(line, style, colour) + "\n";
}

std::string headline(const Analysis& analysis) {
  std::string text = fmt::format("{} ({}): ", analysis.source.path, analysis.source.format);
  if (analysis.executions == 0) {
    int64_t count = 0;
    for (const OperatorTotal& one : analysis.host_operators) count += one.count;
    return text + (count > 0 ? count_text(count, "operator") + " on the host" : "no executions");
  }
  text += fmt::format("{} in {}", count_text(analysis.executions, "execution"),
                      duration_text(analysis.total));
  const DeviceSummary& first = analysis.devices[0];
  if (analysis.devices.size() > 1)
    text += " on " + count_text(std::ssize(analysis.devices), "device");
  if (!first.chip.empty()) text += ", " + first.chip;
  return first.steps.size() > 1 ? text + ", " + count_text(std::ssize(first.steps), "step") : text;
}

std::string caveat_text(const Caveat& caveat, size_t places, bool with_file) {
  std::string text = (with_file ? caveat.file + ": " : "") + caveat.message;
  if (caveat.count > 1) text += fmt::format(" ({})", count_text(caveat.count, ""));
  const size_t shown = std::min(places, caveat.places.size());
  for (size_t i = 0; i < shown; ++i) text += (i == 0 ? ": " : "; ") + caveat.places[i];
  return text + (shown > 0 && shown < caveat.places.size() ? "; …" : ".");
}

std::string caveat_lines(const std::vector<Caveat>& caveats, size_t places, bool with_files,
                         bool colour) {
  constexpr std::array kLeads{"Note: ", "Warning: ", "Broken: "};
  constexpr std::array kStyles{Style::kDim, Style::kCaution, Style::kBad};
  std::string text;
  for (const Caveat& caveat : caveats) {
    const auto level = static_cast<size_t>(caveat.severity);
    text += wrapped(kLeads[level], caveat_text(caveat, places, with_files), kStyles[level], colour);
  }
  return text;
}

std::string evidence_text(const Finding::Operator& one) {
  const bool is_about_shapes = one.values.contains("bandwidth_gbs") || one.of.kind == "matmul";
  const bool shows_shapes =
      is_about_shapes && !one.shapes.empty() && !one.values.contains("idle_before");
  return fmt::format("{}{} {}", clipped(one.of.label, 60),
                     shows_shapes ? " on " + clipped(one.shapes, 44) : "", one.evidence);
}

}  // namespace opgauge
