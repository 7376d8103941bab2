#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/gate_parts.h"
#include "report/numbers.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

struct Test {
  std::string group;
  std::string name;
  Seconds time{0};
  std::string_view element;  ///< "failure", "error", "skipped", or empty if it passed.
  std::string_view type;
  std::string message;
};

void apply_status(Status status, Test& test) {
  if (status == Status::kOk) return;
  test.element = status == Status::kWrong ? "failure" : is_fault(status) ? "error" : "skipped";
  test.type = name_of(status);
}

void apply_gate(const CompareResult& run, const Gate& gate, size_t case_index,
                const ImplementationResult& result, Test& test) {
  const CaseResult& one = run.cases[case_index];
  const bool speaks_for_case = gate.options.slowdown && &result == &one.results.back();
  const std::string objection = result.gate       ? gate_objection(one, result)
                                : speaks_for_case ? why_not_gated(one)
                                                  : "";
  if (!objection.empty()) {
    const GateOutcome outcome = result.gate ? result.gate->outcome : GateOutcome::kUnclear;
    test.element =
        outcome == GateOutcome::kSlower || gate.options.fails_if_unclear ? "failure" : "skipped";
    test.type = name_of(outcome);
    test.message = objection;
  }
  for (const Gate::Excess& excess : gate.over) {
    if (excess.case_index != case_index || excess.impl != result.impl) continue;
    test.element = "failure";
    test.type = "threshold";
    test.message = excess_text(run, excess);
  }
}

std::vector<Test> tests_of_cases(const CompareResult& run) {
  std::vector<Test> tests;
  for (size_t i = 0; i < run.cases.size(); ++i) {
    const CaseResult& one = run.cases[i];
    for (const ImplementationResult& result : one.results) {
      Test test{.group = result.impl, .name = one.title(), .message = result.message};
      if (one.part && !one.part->name.empty()) test.name += " (" + one.part->name + ")";
      if (result.timing) test.time = result.timing->median;
      apply_status(result.status, test);
      if (run.gate && !is_fault(result.status)) apply_gate(run, *run.gate, i, result, test);
      tests.push_back(std::move(test));
    }
  }
  return tests;
}

std::vector<Test> tests_of(const Contest& contest) {
  std::vector<Test> tests;
  tests.reserve(contest.candidates.size());
  for (const Candidate& one : contest.candidates) {
    Test test{
        .group = "candidates", .name = one.name(), .time = one.time(), .message = one.message};
    apply_status(one.status, test);
    if (!one.failed_case.empty()) test.message = one.failed_case + ": " + one.message;
    tests.push_back(std::move(test));
  }
  return tests;
}

std::string xml_of(const Test& test) {
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.9f}")",
                  markup_text(test.group), markup_text(test.name), test.time.count());
  if (test.element.empty()) return opening + "/>\n";
  const std::string type = test.element == "skipped" ? "" : fmt::format(R"( type="{}")", test.type);
  return fmt::format("{0}>\n      <{1}{2} message=\"{3}\">{4}</{1}>\n    </testcase>\n", opening,
                     test.element, type,
                     markup_text(test.message.substr(0, test.message.find('\n'))),
                     markup_text(test.message));
}

}  // namespace

std::string render_junit(const CompareResult& result, bool /*colour*/) {
  std::vector<Test> tests = result.contest ? tests_of(*result.contest) : tests_of_cases(result);
  // What did not run must not look like a pass.
  if (const std::string reason = why_unfinished(result); !reason.empty())
    tests.push_back({.group = "opgauge",
                     .name = "the whole run",
                     .element = "error",
                     .type = "unfinished",
                     .message = reason});
  const auto count = [&](std::string_view element) {
    return std::ranges::count(tests, element, &Test::element);
  };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"opgauge\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n  "
      "  <properties>\n",
      tests.size(), count("failure"), count("error"), count("skipped"));
  for (const auto& [name, value] : provenance(result))
    xml += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", markup_text(name),
                       markup_text(value));
  xml += "    </properties>\n";
  for (const Test& test : tests) xml += xml_of(test);
  return fmt::format("{}    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n", xml,
                     markup_text(answer(result)));
}

}  // namespace opgauge
