#include <gmock/gmock.h>

#include "measure/totals.h"
#include "report/answer.h"
#include "support/scripted_race.h"

namespace opgauge {
namespace {

using namespace std::chrono_literals;

CaseResult race_of(const std::vector<std::pair<std::string, Seconds>>& entries, int64_t count = 1) {
  ScriptedRace race;
  race.settings.ranks = true;
  for (const auto& [label, time] : entries) {
    if (time > 0s) {
      race.enter_add(label, time);
    } else {
      race.enter(label, [](const Moment&) { return 1ms; });
    }
  }
  CaseResult result = race.run();
  result.part = SuitePart{"", count};
  return result;
}

std::vector<std::string> ranks_of(const CaseResult& result) {
  std::vector<std::string> ranks;
  for (const ImplementationResult* one : result.by_rank()) {
    ranks.push_back(
        one->impl +
        (one->rank ? std::to_string(one->rank->place) + (one->rank->tied ? "=" : "") : ""));
  }
  return ranks;
}

TEST(Ranking, ShowsTiesAsTiesAndLeavesTheWrongOut) {
  const CaseResult result = race_of({{"slow", 2000us},
                                     {"wrong", 0s},
                                     {"b", 1004us},
                                     {"a", 1000us},
                                     {"c", 1100us},
                                     {"d", 2001us}});
  EXPECT_THAT(ranks_of(result), testing::ElementsAre("a1=", "b1=", "c3", "slow4=", "d4=", "wrong"));
  EXPECT_EQ(answer(result, Metric::kLatency),
            "wrong is wrong; a and b tie for first by latency, at 1.00 ms.");
}

TEST(Ranking, AChainOfSmallStepsIsNoTie) {
  EXPECT_THAT(ranks_of(race_of({{"a", 1000us}, {"b", 1008us}, {"c", 1016us}, {"d", 1024us}})),
              testing::ElementsAre("a1=", "b1=", "c3=", "d3="));
}

TEST(Totals, WeighEachCaseByItsCallsAndNeedEveryCase) {
  const std::vector cases{race_of({{"partial", 1ms}, {"old", 4ms}, {"new", 2ms}}, 10),
                          race_of({{"partial", 0s}, {"old", 10ms}, {"new", 20ms}}, 1)};
  const SuiteTotal total = total_of(cases);
  EXPECT_EQ(total.calls, 11);
  EXPECT_EQ(total.baseline, "old");
  ASSERT_EQ(total.entries.size(), 3);
  EXPECT_EQ(total.entries[0].cases_ok, 1);
  EXPECT_FALSE(total.entries[0].time);
  EXPECT_NEAR(total.entries[1].time.value_or(0s).count(), 0.05, 1e-9);
  EXPECT_NEAR(total.entries[2].time.value_or(0s).count(), 0.04, 1e-9);
  EXPECT_NEAR(total.entries[2].speedup.value_or(Speedup{}).estimate, 1.25, 1e-6);
  EXPECT_EQ(total.entries[2].speedup.value_or(Speedup{}).verdict, Verdict::kFaster);
  EXPECT_NEAR(total.best_time.value_or(0s).count(), 0.02, 1e-9);
}

}  // namespace
}  // namespace opgauge
