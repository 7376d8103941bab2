#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "report/analysis_parts.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

constexpr int64_t kScreenLines = 40;

int64_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

std::string finding_text(const Analysis& analysis, size_t index, bool colour) {
  const Finding& finding = analysis.findings[index];
  std::string gain = gain_text(analysis, finding);
  if (!gain.empty()) gain.insert(0, ": ");
  std::string text =
      wrapped(fmt::format("{:>2}. ", index + 1),
              fmt::format("{}{} [{}]", finding.title, gain, finding.rule), Style::kBold, colour);
  const auto add = [&](const std::string& line, Style style) {
    text += wrapped("    ", line, style, colour);
  };
  const size_t shown = std::min<size_t>(analysis.in_full ? 5 : 1, finding.operators.size());
  for (size_t i = 0; i < shown; ++i) {
    const Finding::Operator& one = finding.operators[i];
    const int64_t others = i + 1 < shown ? 0 : finding.operator_count - static_cast<int64_t>(shown);
    add(fmt::format("{} ({}{}{}).", evidence_text(one),
                    one.described < one.of.count ? count_text(one.described, "") + " of " : "",
                    count_text(one.of.count, "call"),
                    others > 0 ? "; " + count_text(others, "more operator") : ""),
        Style::kPlain);
  }
  if (analysis.in_full) add("Estimate: " + finding.estimate + ".", Style::kDim);
  if (!finding.qualifications.empty())
    add("But " + join_with_and(finding.qualifications) + ".", Style::kCaution);
  add("Next: " + finding.advice, Style::kGood);
  // On one line, so that it can be copied.
  if (!finding.command.empty())
    text += "    " + styled("$ " + finding.command, Style::kBold, colour) + "\n";
  return text;
}

std::string stragglers_text(const Analysis& analysis, size_t most, bool colour) {
  std::string text;
  size_t count = 0;
  for (const DeviceSummary& device : analysis.devices) {
    if (device.straggling.empty() || count++ >= most) continue;
    text += wrapped("  ", fmt::format("Straggler: {}; {}.", device.label, device.straggling),
                    Style::kCaution, colour);
  }
  return text;
}

/// The fewest operators that take over half of the time, if they are few among many.
std::string concentration_text(const Analysis& analysis, bool colour) {
  constexpr size_t kFew = 3;
  int64_t time = 0;
  for (size_t count = 1; count <= kFew && analysis.operators.size() > 2 * kFew; ++count) {
    time += analysis.operators[count - 1].total;
    if (analysis.operators[count - 1].is_suspect) break;
    if (time <= analysis.total / 2) continue;
    return wrapped(
        "  ",
        fmt::format("The top {} of {} take{} {} of the time.", count, analysis.operators.size(),
                    count == 1 ? "s" : "",
                    share_text(static_cast<double>(time) / static_cast<double>(analysis.total))),
        Style::kPlain, colour);
  }
  return "";
}

std::string closing_text(const Analysis& analysis, size_t shown, bool colour) {
  std::vector<std::string> parts;
  std::vector<std::string> rest;
  for (size_t i = shown; i < analysis.findings.size(); ++i)
    rest.push_back(analysis.findings[i].rule);
  if (!rest.empty())
    parts.push_back(fmt::format("Also found: {}.", clipped(join(rest, ", "), 180)));
  const auto count = [&](RuleOutcome::Kind kind) {
    return std::ranges::count(analysis.other_rules, kind, &RuleOutcome::kind);
  };
  if (const auto n = count(RuleOutcome::Kind::kWithheld))
    parts.push_back(fmt::format("{} withheld for bad data.", count_text(n, "rule")));
  if (const auto n = count(RuleOutcome::Kind::kCannotTell))
    parts.push_back(fmt::format("{} could not be evaluated.", count_text(n, "rule")));
  parts.emplace_back("--full shows all, with the estimates and what to collect.");
  return "\n" + wrapped("", join(parts, " "), Style::kDim, colour);
}

std::string section(const Grid& grid, bool colour) {
  return grid.rows.empty() ? "" : "\n" + grid.aligned(colour);
}

std::string findings_title(const Analysis& analysis) {
  if (analysis.devices.empty()) return "";
  if (!analysis.findings.empty())
    return "\nWhat to fix, by the time to recover (estimates, which overlap):\n";
  return "\n" + why_no_findings(analysis) + "\n";
}

std::string full_text(const Analysis& analysis, bool colour) {
  std::string text = caveat_lines(analysis.caveats, Caveat::kMostPlaces,
                                  analysis.source.files.size() > 1, colour) +
                     stragglers_text(analysis, SIZE_MAX, colour) + findings_title(analysis);
  for (size_t i = 0; i < analysis.findings.size(); ++i) text += finding_text(analysis, i, colour);
  for (const auto& [title, grid] : all_grids(analysis, kMostPrintedRows))
    text += "\n" + styled(title, Style::kBold, colour) + section(grid, colour);
  return text;
}

}  // namespace

std::string render_text(const Analysis& analysis, bool colour) {
  std::string text = wrapped("", headline(analysis), Style::kBold, colour);
  if (analysis.in_full) return text + full_text(analysis, colour);

  constexpr size_t kMostCaveats = 4;
  constexpr size_t kMostDevices = 4;
  std::vector<Caveat> caveats = analysis.caveats;
  caveats.resize(std::min(caveats.size(), kMostCaveats), {Caveat::Severity::kNote});
  text += caveat_lines(caveats, 2, analysis.source.files.size() > 1, colour);
  if (const auto more = std::ssize(analysis.caveats) - std::ssize(caveats)) {
    text += fmt::format("… and {} about the data.\n", count_text(more, "more remark"));
  }
  if (analysis.devices.empty()) return text;
  text += section(breakdown_grid(analysis), colour);
  if (analysis.devices.size() > 1 && analysis.devices.size() <= kMostDevices) {
    text += section(devices_grid(analysis, kMostDevices), colour);
  }
  text += stragglers_text(analysis, 2, colour);
  text += section(analysis.executions > 0
                      ? operators_grid(analysis.operators, "operator", 5)
                      : operators_grid(analysis.host_operators, "operator, by self time", 5),
                  colour);
  text += concentration_text(analysis, colour) + findings_title(analysis);
  size_t shown = 0;
  for (; shown < analysis.findings.size(); ++shown) {
    const std::string finding = finding_text(analysis, shown, colour);
    if (shown > 0 &&
        lines_in(text + finding + closing_text(analysis, shown + 1, false)) > kScreenLines)
      break;
    text += finding;
  }
  return text + closing_text(analysis, shown, colour);
}

}  // namespace opgauge
