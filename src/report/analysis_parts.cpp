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

const char* lead_of(const Caveat& caveat) {
  return std::array{"Note: ", "Warning: ", "Broken: "}[static_cast<size_t>(caveat.severity)];
}

Style style_of(const Caveat& caveat) {
  return std::array{Style::kDim, Style::kCaution,
                    Style::kBad}[static_cast<size_t>(caveat.severity)];
}

std::string caveat_lines(const std::vector<Caveat>& caveats, size_t places, bool with_files,
                         bool colour) {
  std::string text;
  for (const Caveat& caveat : caveats)
    text +=
        wrapped(lead_of(caveat), caveat_text(caveat, places, with_files), style_of(caveat), colour);
  return text;
}

std::string share_of(int64_t part, int64_t whole) {
  return whole > 0 ? share_text(static_cast<double>(part) / static_cast<double>(whole)) : "";
}

std::string gain_text(const Analysis& analysis, const Finding& finding) {
  const int64_t whole = analysis.breakdown ? analysis.breakdown->span : analysis.total;
  if (finding.recoverable <= 0 || whole <= 0) return "";
  return fmt::format("{} ({})", duration_text(finding.recoverable),
                     share_of(finding.recoverable, whole));
}

std::string why_no_findings(const Analysis& analysis) {
  const bool is_withheld = std::ranges::count(analysis.other_rules, RuleOutcome::Kind::kWithheld,
                                              &RuleOutcome::kind) > 0;
  return is_withheld ? "No advice can be given on this data."
                     : "No rule found anything worth fixing.";
}

std::string evidence_of(const Finding::Operator& one) {
  const bool is_about_shapes = one.values.contains("bandwidth_gbs") || one.of.kind == "matmul";
  const bool shows_shapes =
      is_about_shapes && !one.shapes.empty() && !one.values.contains("idle_before");
  return (shows_shapes ? "on " + clipped(one.shapes, 44) + " " : "") + one.evidence;
}

std::string evidence_text(const Finding::Operator& one) {
  return clipped(one.of.label, 60) + " " + evidence_of(one);
}

}  // namespace opgauge
