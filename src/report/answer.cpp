#include "report/answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>

#include "base/text.h"
#include "report/contest_parts.h"
#include "report/gate_parts.h"
#include "report/numbers.h"
#include "report/projection_parts.h"

namespace opgauge {
namespace {

std::string fault_clause(const ImplementationResult& result) {
  constexpr std::array kVerbs{"", "is wrong", "crashed", "timed out", "failed"};
  return fmt::format("{} {}", result.impl, kVerbs[static_cast<size_t>(result.status)]);
}

std::string lead_clause(const Lead& lead) {
  const std::string interval = format_interval(lead.speedup);
  if (lead.speedup.verdict == Verdict::kFaster) {
    return fmt::format("{} is fastest, {} the speed of {} ({})", lead.fastest,
                       format_ratio(lead.speedup.estimate), lead.runner_up, interval);
  }
  if (lead.speedup.verdict == Verdict::kSame) {
    return fmt::format("{} and {} tie for fastest, within 2%", lead.fastest, lead.runner_up);
  }
  return fmt::format("{} and {} are too close to call (speed-up {})", lead.fastest, lead.runner_up,
                     interval);
}

std::string rank_clause(const CaseResult& result, Metric metric) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> names;
  std::string figure;
  for (const ImplementationResult* one : result.by_rank()) {
    if (!one->rank || one->rank->place > 1 || !one->timing || !one->throughput) break;
    names.push_back(one->impl);
    if (!figure.empty()) continue;
    figure = std::array{
        format_time(one->timing->median), format_figure(one->throughput->tflops) + " TFLOP/s",
        format_figure(one->throughput->bandwidth_gbs) + " GB/s"}[static_cast<size_t>(metric)];
  }
  const size_t count = names.size();
  if (count > kMostNamed + 1) {
    names.resize(kMostNamed);
    names.push_back(fmt::format("{} more", count - kMostNamed));
  }
  return fmt::format("{} {} by {}, at {}", join_with_and(names),
                     count == 1 ? "ranks first" : "tie for first", name_of(metric), figure);
}

/// Only the implementations that ran every case have a total.
std::string total_sentence(const SuiteTotal& total, bool names_type) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::pair<Seconds, std::string>> clauses;
  for (const SuiteTotal::Entry& entry : total.entries) {
    if (entry.time) clauses.emplace_back(*entry.time, entry.impl);
  }
  if (clauses.empty()) return "";
  std::ranges::sort(clauses);
  clauses.resize(std::min(clauses.size(), kMostNamed));
  std::vector<std::string> texts;
  texts.reserve(clauses.size());
  for (const auto& [time, impl] : clauses)
    texts.push_back(fmt::format("{} with {}", format_time(time), impl));
  return fmt::format(
      " In total{}: {}.",
      names_type ? fmt::format(", in {}{}", total.dtype.value_or(""), pass_ending(total.pass)) : "",
      join(texts, ", "));
}

std::vector<std::string> speed_clauses(const CaseResult& result, std::optional<Metric> metric) {
  std::vector<std::string> clauses;
  for (const ImplementationResult& one : result.results) {
    if (one.status != Status::kOk) continue;
    if (!one.timing) {
      clauses.push_back(one.impl + " is right");
    } else if (!one.throughput) {
      clauses.push_back(one.impl + " is too fast to measure");
    } else if (!result.lead) {
      clauses.push_back(
          fmt::format("{} is right and takes {}", one.impl, format_time(one.timing->median)));
    }
  }
  if (result.lead)
    clauses.push_back(metric ? rank_clause(result, *metric) : lead_clause(*result.lead));
  return clauses;
}

/// Counts the cases in which each clause holds, and keeps the clauses in the order first seen.
class Tally {
 public:
  void add(const std::string& clause) {
    auto found = std::ranges::find(counts_, clause, &Count::first);
    if (found == counts_.end()) found = counts_.insert(found, {clause, 0});
    ++found->second;
  }

  void append_to(std::vector<std::string>& clauses, size_t cases) {
    counts_.sort([](const Count& a, const Count& b) { return a.second > b.second; });
    for (const auto& [clause, count] : counts_) {
      if (!clauses.empty()) {
        clauses.push_back(fmt::format("{} in {}", clause, count));
      } else if (count == cases) {
        clauses.push_back(fmt::format("{} in {} cases", clause,
                                      cases == 2 ? "both" : fmt::format("all {}", cases)));
      } else {
        clauses.push_back(fmt::format("{} in {} of {} cases", clause, count, cases));
      }
    }
  }

 private:
  using Count = std::pair<std::string, size_t>;
  std::list<Count> counts_;
};

std::string sentence_of(const std::vector<std::string>& clauses) {
  return clauses.empty() ? "No implementation could run." : join(clauses, "; ") + ".";
}

std::string summary_of(const CompareResult& result) {
  Tally faults;
  Tally wins;
  Tally others;
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (is_fault(entry.status)) faults.add(fault_clause(entry));
      if (entry.status == Status::kOk && !one.lead) others.add(entry.impl + " is right");
    }
    const std::optional<Lead>& lead = one.lead;
    if (!lead) continue;
    if (lead->speedup.verdict == Verdict::kFaster) {
      wins.add(lead->fastest + " is fastest");
    } else {
      const bool tied = lead->speedup.verdict == Verdict::kSame;
      others.add(tied ? "the leaders tie" : "the lead is too close to call");
    }
  }
  std::vector<std::string> clauses;
  for (Tally* tally : {&faults, &wins, &others}) tally->append_to(clauses, result.cases.size());
  std::string text = sentence_of(clauses);
  for (const SuiteTotal& total : result.totals)
    text += total_sentence(total, result.totals.size() > 1);
  return text;
}

}  // namespace

std::string answer(const CaseResult& result, std::optional<Metric> metric) {
  std::vector<std::string> clauses;
  for (const ImplementationResult& one : result.results) {
    if (is_fault(one.status)) clauses.push_back(fault_clause(one));
  }
  std::ranges::move(speed_clauses(result, metric), std::back_inserter(clauses));
  return sentence_of(clauses);
}

std::string answer(const CompareResult& result) {
  if (result.contest) return contest_answer(*result.contest);
  if (result.projection && !result.has_fault() && !result.gate)
    return projection_answer(*result.projection);
  if (result.cases.empty())
    return result.spread.mark ? "This shard has no case." : "No case was finished.";
  std::string gate = gate_answer(result);
  if (!gate.empty() && !result.has_fault()) return gate;
  return (gate.empty() ? "" : gate + " ") + (result.cases.size() == 1
                                                 ? answer(result.cases.front(), result.metric)
                                                 : summary_of(result));
}

}  // namespace opgauge
