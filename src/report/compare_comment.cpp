#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/contest_parts.h"
#include "report/gate_parts.h"
#include "report/numbers.h"
#include "report/renderers.h"

// One Markdown table for a pull request: what needs attention first, and the rest folded away.

namespace opgauge {
namespace {

/// Of each of its five parts. GitHub refuses a comment of more than 65,536 characters.
constexpr size_t kMostBytes = 12'000;
constexpr size_t kLongestLine = 400;

/// Whole lines, and a count of the rest.
std::string cut_to_size(const std::string& lines) {
  if (lines.size() <= kMostBytes) return lines;
  const size_t end = lines.rfind('\n', kMostBytes) + 1;
  return fmt::format("{}\n… and {} more.\n", lines.substr(0, end),
                     std::ranges::count(std::string_view(lines).substr(end), '\n'));
}

std::string bullet(const std::string& text) {
  return "- " + markdown_text(clipped(text.substr(0, text.find('\n')), kLongestLine)) + "\n";
}

std::string verdict_of(const ImplementationResult& result) {
  if (result.status != Status::kOk) return std::string(name_of(result.status));
  if (!result.timing) return "right";
  const Verdict verdict = result.speedup ? result.speedup->verdict : Verdict::kUnclear;
  if (!result.gate || verdict == Verdict::kFaster) return std::string(name_of(verdict));
  return std::string(name_of(result.gate->outcome));
}

std::vector<Grid::Cell> row_of(const CaseResult& one, const ImplementationResult& result) {
  const auto baseline =
      std::ranges::find(one.results, one.baseline.value_or(""), &ImplementationResult::impl);
  const auto time = [](const ImplementationResult& of) {
    return of.timing ? format_time(of.timing->median) : "";
  };
  std::vector<Grid::Cell> row{{case_title(one)},
                              {result.impl},
                              {verdict_of(result)},
                              {baseline != one.results.end() ? time(*baseline) : ""},
                              {time(result)}};
  if (result.impl == one.baseline || !result.speedup) return row;
  const Speedup& speedup = *result.speedup;
  const GateFinding change = result.gate.value_or(GateFinding{.slowdown = 1 / speedup.estimate - 1,
                                                              .low = 1 / speedup.high - 1,
                                                              .high = 1 / speedup.low - 1});
  row.push_back({change_text(change.slowdown)});
  row.push_back({change_text(change.low) + " to " + change_text(change.high)});
  return row;
}

bool is_news(const ImplementationResult& result) {
  const std::string verdict = verdict_of(result);
  return verdict != "passed" && verdict != "same" && verdict != "right" && verdict != "unsupported";
}

std::string folded(const std::string& summary, const std::string& content) {
  return fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", summary,
                     cut_to_size(content));
}

std::string tables_of_cases(const CompareResult& result) {
  Grid news{{{"case"},
             {"impl"},
             {"verdict"},
             {"baseline", true},
             {"time", true},
             {"change", true},
             {"interval", true}}};
  Grid rest = news;
  Grid gains = news;
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (entry.impl == one.baseline && entry.timing && one.results.size() > 1) continue;
      Grid& grid = verdict_of(entry) == "faster" ? gains : is_news(entry) ? news : rest;
      grid.rows.push_back(row_of(one, entry));
    }
  }
  std::ranges::move(gains.rows, std::back_inserter(news.rows));
  constexpr size_t kFew = 10;
  if (news.rows.size() + rest.rows.size() <= kFew)
    std::ranges::move(std::exchange(rest.rows, {}), std::back_inserter(news.rows));
  return (news.rows.empty() ? "" : "\n" + cut_to_size(news.markdown())) +
         (rest.rows.empty() ? ""
                            : folded(count_text(std::ssize(rest.rows), "result") + " with no news",
                                     rest.markdown()));
}

std::string faults_of(const CompareResult& result) {
  std::string lines;
  if (result.contest) {
    for (const ImplementationResult& one : rejections(*result.contest))
      lines += bullet(one.impl + ": " + one.message);
  }
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (is_fault(entry.status))
        lines += bullet(fmt::format("{} in {}: {}", entry.impl, case_title(one), entry.message));
    }
  }
  return lines;
}

}  // namespace

std::string render_comment(const CompareResult& result, bool /*colour*/) {
  std::string text =
      fmt::format("**{}**\n", markdown_text(clipped(answer(result), 2 * kLongestLine)));
  if (!result.contest) {
    text += tables_of_cases(result);
  } else if (const Grid board = leaderboard_grid(*result.contest); !board.rows.empty()) {
    text += "\n" + cut_to_size(board.markdown());
  }
  std::string notes;
  for (const std::string& caveat : caveats(result)) notes += bullet(caveat);
  for (const std::string& list : {faults_of(result), notes})
    text += list.empty() ? "" : "\n" + cut_to_size(list);
  std::string facts;
  for (const auto& [name, value] : provenance(result))
    facts += bullet(fmt::format("{}: {}", name, value));
  return text + folded("Machine and settings", facts);
}

}  // namespace opgauge
