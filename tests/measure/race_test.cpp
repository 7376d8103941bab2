#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "base/random.h"
#include "report/formats.h"
#include "support/scripted_race.h"

namespace opgauge {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
  return radius * std::cos(2 * std::numbers::pi * random.fraction());
}

Speedup speedup_of(const CaseResult& result, size_t index = 1) {
  return result.results[index].speedup.value_or(Speedup{0, 0, 0, Verdict::kUnclear});
}

double milliseconds_of(const CaseResult& result, size_t index) {
  return result.results[index].timing.value_or(Timing{}).median.count() * 1e3;
}

TEST(Race, ReportsExactTimesAndRatios) {
  ScriptedRace race;
  race.enter_add("base", 103us);
  race.enter_add("quick", 100us);
  race.enter_add("twin", 103us);
  race.enter_add("slow", 206us);
  const CaseResult result = race.run();

  EXPECT_EQ(result.baseline, "base");
  EXPECT_NEAR(milliseconds_of(result, 1), 0.1, 1e-12);
  EXPECT_EQ(speedup_of(result, 0).estimate, 1);
  EXPECT_NEAR(speedup_of(result, 1).low, 1.03, 1e-9);
  EXPECT_NEAR(speedup_of(result, 1).high, 1.03, 1e-9);
  EXPECT_EQ(speedup_of(result, 1).verdict, Verdict::kFaster);
  EXPECT_EQ(speedup_of(result, 2).verdict, Verdict::kSame);
  EXPECT_EQ(speedup_of(result, 3).verdict, Verdict::kSlower);
  EXPECT_EQ(result.lead.value_or(Lead{}).fastest, "quick");
  EXPECT_EQ(result.effort.generations, 10);
  const Throughput throughput = result.results[1].throughput.value_or(Throughput{});
  EXPECT_NEAR(throughput.tflops, 8 / 100e-6 * 1e-12, 1e-15);
  EXPECT_NEAR(throughput.bandwidth_gbs, 96 / 100e-6 * 1e-9, 1e-12);
}

TEST(Race, WarmsUpADeviceThatStartsSlowly) {
  ScriptedRace race;
  race.device.slowdown = [](Seconds now) { return now < 150ms ? 1.3 : 1.0; };
  race.enter_add("first", 8790us);
  race.enter_add("second", 8790us);
  const CaseResult result = race.run();
  EXPECT_EQ(speedup_of(result).verdict, Verdict::kSame);
  EXPECT_NEAR(result.results[0].timing.value_or(Timing{}).p95.count(), 8.79e-3, 1e-9);
}

TEST(Race, WarmsUpEveryWorkerOfAKernelThatStartsSlowly) {
  ScriptedRace race;
  race.enter_add("steady", 1ms);
  race.enter_add("late", [](const Moment& moment) { return moment.age < 150ms ? 1300us : 1000us; });
  const CaseResult result = race.run();
  EXPECT_EQ(speedup_of(result).verdict, Verdict::kSame);
  EXPECT_NEAR(milliseconds_of(result, 1), 1, 1e-9);
}

TEST(Race, KeepsWarmingUpWhileTimesFall) {
  ScriptedRace race;
  race.device.slowdown = [](Seconds now) { return std::max(1.0, 2 - now / 600ms); };
  race.enter_add("only", 1ms);
  EXPECT_NEAR(race.run().results[0].timing.value_or(Timing{}).p95.count(), 1e-3, 1e-9);
}

TEST(Race, LeavesAFirstCallThatCompilesOutOfTheTimes) {
  ScriptedRace race;
  race.enter_add("compiles",
                 [](const Moment& moment) { return moment.calls == 0 ? 3000ms : 600ms; });
  const Timing timing = race.run().results[0].timing.value_or(Timing{});
  EXPECT_NEAR(timing.p95.count(), 0.6, 1e-9);
  EXPECT_NEAR(timing.first_call.count(), 3, 1e-9);
}

TEST(Race, CallsAVerySlowKernelNoMoreThanItMust) {
  ScriptedRace race;
  int calls = 0;
  race.enter_add("naive", [&](const Moment&) { return ++calls, 4s; });
  race.enter_add("tuned", 10ms);
  EXPECT_NEAR(speedup_of(race.run()).estimate, 400, 1e-6);
  EXPECT_EQ(calls, 12);
}

TEST(Race, SeesNoDifferenceWhileTheMachineSlowsSteadily) {
  ScriptedRace race;
  race.device.slowdown = [](Seconds now) { return 1 + now / 1s; };
  race.enter_add("a", 1ms);
  race.enter_add("b", 1ms);
  const CaseResult result = race.run();
  EXPECT_EQ(speedup_of(result).verdict, Verdict::kSame);
  EXPECT_NEAR(speedup_of(result).estimate, 1, 0.002);
}

TEST(Race, FindsTheWinnerWhenTheSpreadsOverlap) {
  ScriptedRace race;
  Random random(1);
  race.settings.timing.max_time = 120s;
  race.enter_add("twenty", [&](const Moment&) { return 20ms + 5ms * normal(random); });
  race.enter_add("eighteen", [&](const Moment&) { return 18ms + 5ms * normal(random); });
  const Speedup speedup = speedup_of(race.run());
  EXPECT_EQ(speedup.verdict, Verdict::kFaster);
  EXPECT_LT(speedup.low, 20.0 / 18);
  EXPECT_GT(speedup.high, 20.0 / 18);
}

/// Verdicts over many races, with 1% of bias per process and 5% of noise per call.
std::map<Verdict, int> verdicts_with_process_bias(double ratio, int races) {
  std::map<Verdict, int> verdicts;
  Random random(5);
  for (int seed = 0; seed < races; ++seed) {
    ScriptedRace race;
    race.settings.timing.seed = seed;
    for (const double time : {ratio * 300e-6, 300e-6}) {
      race.enter_add("", [&random, time, bias = 0.0](const Moment& moment) mutable {
        if (moment.calls == 0) bias = 0.01 * normal(random);
        return Seconds(time * std::exp(bias + 0.05 * normal(random)));
      });
    }
    ++verdicts[speedup_of(race.run()).verdict];
  }
  return verdicts;
}

TEST(Race, RarelyCallsIdenticalKernelsDifferent) {
  auto verdicts = verdicts_with_process_bias(1, 300);
  EXPECT_LE(verdicts[Verdict::kFaster] + verdicts[Verdict::kSlower], 3);
  EXPECT_GE(verdicts[Verdict::kSame], 290);
}

TEST(Race, FindsThreePercent) {
  EXPECT_GE(verdicts_with_process_bias(1.03, 100)[Verdict::kFaster], 95);
}

TEST(Race, SaysUnclearWhenTheTimeIsUp) {
  ScriptedRace race;
  Random random(3);
  for (const char* label : {"a", "b"}) {
    race.enter_add(label, [&, bias = 1.0](const Moment& moment) mutable {
      if (moment.calls == 0) bias = std::exp(0.3 * normal(random));
      return 500us * bias;
    });
  }
  const CaseResult result = race.run();
  EXPECT_EQ(speedup_of(result).verdict, Verdict::kUnclear);
  EXPECT_NEAR(result.effort.total.count(), 5, 0.2);
}

TEST(Race, ATimeOfZeroGivesNoRatioAndBreaksNoReport) {
  for (const bool zero_is_baseline : {true, false}) {
    ScriptedRace race;
    race.enter_add("a", zero_is_baseline ? 0us : 100us);
    race.enter_add("b", zero_is_baseline ? 100us : 0us);
    const CompareResult result{.cases = {race.run("add", "1")}};
    EXPECT_FALSE(result.cases[0].results[1].speedup);
    EXPECT_FALSE(result.has_fault());
    for (const auto& format : compare_formats()) {
      std::string report = format.render(result, false) +
                           (format.left_out != nullptr ? format.left_out(result) : "");
      if (format.name == kHtml) report.resize(report.find("<script>"));  // Its data comes before.
      EXPECT_THAT(report, HasSubstr("too fast to measure")) << format.name;
      EXPECT_THAT(report, Not(testing::ContainsRegex("inf|[^_a-z]nan|null"))) << format.name;
    }
  }
}

TEST(Race, AColdCacheIsEvictedBeforeEveryTimedCall) {
  for (const bool cold : {true, false}) {
    ScriptedRace race;
    race.settings.timing.cold_cache = cold;
    race.enter_add("a", [&](const Moment&) { return race.device.is_cold() ? 30us : 10us; });
    EXPECT_NEAR(milliseconds_of(race.run(), 0), cold ? 0.03 : 0.01, 1e-12);
  }
}

TEST(Race, NoTwoCallsOfAWorkerSeeTheSameValues) {
  ScriptedRace race;
  std::set<std::tuple<int, float, float>> seen;
  int calls = 0;
  race.enter_add("a", [&](const Moment& moment) {
    const auto* a = static_cast<const float*>(moment.call.inputs[0].data);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(a) % 64, 0U);
    seen.emplace(moment.worker, a[0], a[7]);
    return ++calls, 20us;
  });
  race.run();
  EXPECT_GT(calls, 1000);
  EXPECT_EQ(std::ssize(seen), calls);
}

TEST(Race, NorDoTheyWhenAnInputIsOverwritten) {
  ScriptedRace race;
  race.in_place = {0};
  std::set<std::tuple<int, float, float>> seen;
  int calls = 0;
  race.enter("a", [&](const Moment& moment) {
    const auto* a = static_cast<const float*>(moment.call.inputs[0].data);
    EXPECT_EQ(a, moment.call.outputs[0].data);
    seen.emplace(moment.worker, a[0], a[7]);
    add_floats(moment.call);
    return ++calls, 20us;
  });
  EXPECT_NEAR(milliseconds_of(race.run(), 0), 0.02, 1e-12);
  EXPECT_EQ(std::ssize(seen), calls);
}

TEST(Race, GoesOnPastItsTimeForTheLeastNumberOfCalls) {
  ScriptedRace race;
  race.settings.timing.least_calls = 100;
  race.enter_add("slow", 2s);
  race.enter_add("quick", 1ms);
  for (const ImplementationResult& one : race.run().results) {
    EXPECT_GE(one.timing.value_or(Timing{}).calls, 100);
    EXPECT_LE(one.timing.value_or(Timing{}).calls, 200);
  }
}

TEST(Race, OnlyASlowImplementationThatIsAloneGetsUnderTenGenerations) {
  const auto generations_of = [](int implementations, Seconds time) {
    ScriptedRace race;
    for (int i = 0; i < implementations; ++i)
      race.enter_add("", [=](const Moment&) { return time; });
    const CaseResult result = race.run();
    EXPECT_NEAR(result.results[0].timing.value_or(Timing{}).median / time, 1, 1e-6);
    return result.effort.generations;
  };
  EXPECT_EQ(generations_of(1, 40s), 1);
  EXPECT_EQ(generations_of(1, 1s), 10);
  EXPECT_EQ(generations_of(2, 40s), 10);
}

TEST(Race, StopsAtThePrecisionAskedForWhateverTheVerdict) {
  const auto race_to = [](double precision) {
    ScriptedRace race;
    Random random(3);
    race.settings.timing.max_time = 1000s;
    race.settings.timing.precision = precision;
    for (const Seconds time : {600us, 300us}) {
      race.enter_add("", [&, time, bias = 1.0](const Moment& moment) mutable {
        if (moment.calls == 0) bias = std::exp(0.02 * normal(random));
        return time * bias;
      });
    }
    const CaseResult result = race.run();
    EXPECT_LE(speedup_of(result).high / speedup_of(result).low, 1 + precision);
    return result.effort.generations;
  };
  EXPECT_EQ(race_to(0.1), 10);
  EXPECT_GT(race_to(0.02), 30);
}

TEST(Race, AClockThatStaysLowGivesAResultWithAWarning) {
  ScriptedRace race;
  race.device.share_of_nominal = [](Seconds) { return 0.58; };
  race.enter_add("a", 1ms);
  const CaseResult result = race.run();
  EXPECT_NEAR(milliseconds_of(result, 0), 1, 1e-9);
  EXPECT_THAT(result.warnings, testing::ElementsAre(HasSubstr("58% of its nominal clock")));
  EXPECT_LT(result.effort.total, 2s);
}

TEST(Race, WaitsForThrottlingThatPasses) {
  ScriptedRace race;
  race.device.share_of_nominal = [](Seconds now) { return now < 600ms ? 0.5 : 1; };
  race.device.slowdown = [](Seconds now) { return now < 600ms ? 2 : 1; };
  race.enter_add("a", 1ms);
  const CaseResult result = race.run();
  EXPECT_NEAR(result.results[0].timing.value_or(Timing{}).p95.count(), 1e-3, 1e-9);
  EXPECT_THAT(result.warnings, testing::IsEmpty());
}

TEST(Race, ARateFarAboveTheRooflineIsWrongAndNoBaseline) {
  ScriptedRace race;
  race.settings.measure_roofline = [](const CaseResult&) { return Roofline{0.1, 10}; };
  race.enter_add("impossible", 80ns);
  race.enter_add("a_little_above", 10us);
  race.enter_add("slow", 1s);  // So that the race is short.
  const CaseResult result = race.run("add", "10000");
  EXPECT_EQ(result.results[1].status, Status::kOk);
  EXPECT_NEAR(result.results[1].throughput.value_or(Throughput{}).roofline_percent.value_or(0), 120,
              1e-6);
  EXPECT_EQ(result.results[0].status, Status::kWrong);
  EXPECT_THAT(result.results[0].message, HasSubstr("far above this machine's roofline of 10 GB/s"));
  EXPECT_EQ(result.baseline, "a_little_above");
}

TEST(Race, TheNextRightOneBecomesTheBaseline) {
  ScriptedRace race;
  race.enter("tires", [](const Moment& moment) {
    if (moment.worker < 4) add_floats(moment.call);
    return 50us;
  });
  race.enter_add("b", 100us);
  race.enter_add("c", 200us);
  const CaseResult result = race.run();
  EXPECT_EQ(result.results[0].status, Status::kWrong);
  EXPECT_FALSE(result.results[0].speedup || result.results[0].timing);
  EXPECT_EQ(result.baseline, "b");
  EXPECT_NEAR(speedup_of(result, 2).estimate, 0.5, 1e-9);
}

}  // namespace
}  // namespace opgauge
