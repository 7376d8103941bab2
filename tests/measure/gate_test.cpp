#include <gtest/gtest.h>

#include "support/scripted_race.h"

namespace opgauge {
namespace {

using namespace std::chrono_literals;

GateFinding finding_of(const CaseResult& result, size_t index) {
  EXPECT_TRUE(result.results[index].gate.has_value());
  return result.results[index].gate.value_or(GateFinding{});
}

TEST(Gate, TripsOnlyBeyondItsLimit) {
  ScriptedRace race;
  race.settings.gate = GateRule{0.02, 0.01};
  race.enter_add("old", 100us);
  race.enter_add("quicker", 80us);
  race.enter_add("within", 101.5us);
  race.enter_add("beyond", 105us);
  const CaseResult result = race.run();

  EXPECT_FALSE(result.results[0].gate.has_value());
  EXPECT_EQ(finding_of(result, 1).outcome, GateOutcome::kPassed);
  EXPECT_EQ(finding_of(result, 2).outcome, GateOutcome::kPassed);
  EXPECT_EQ(finding_of(result, 3).outcome, GateOutcome::kSlower);
  EXPECT_NEAR(finding_of(result, 3).slowdown, 0.05, 1e-9);
}

TEST(Gate, NoiseLeavesItUnclearAndRaisesWhatItCouldSee) {
  ScriptedRace race;
  race.settings.gate = GateRule{0.02, 0.01};
  race.settings.timing.max_time = 1ms;
  race.enter_add("old", 100us);
  race.enter_add("new", [](const Moment& now) { return now.worker % 2 == 0 ? 80us : 130us; });
  const GateFinding finding = finding_of(race.run(), 1);

  EXPECT_EQ(finding.outcome, GateOutcome::kUnclear);
  EXPECT_LT(finding.low, 0.02);
  EXPECT_GT(finding.high, 0.02);
  EXPECT_GT(finding.detectable, 0.1);
}

TEST(Gate, ASmallerShareOfTheErrorNeedsMoreGenerations) {
  const auto generations_for = [](double error) {
    ScriptedRace race;
    race.settings.gate = GateRule{0.02, error};
    race.enter_add("old", 100us);
    race.enter_add("new", 110us);
    const CaseResult result = race.run();
    EXPECT_EQ(finding_of(result, 1).outcome, GateOutcome::kSlower);
    return result.effort.generations;
  };
  EXPECT_GT(generations_for(1e-6), generations_for(0.01));
}

}  // namespace
}  // namespace opgauge
