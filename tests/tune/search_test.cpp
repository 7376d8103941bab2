#include "tune/search.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tune/spaces.h"
#include "tune/warm_start.h"

namespace opgauge::tune {
namespace {

using Cost = std::function<std::optional<double>(const Point&)>;

class Formula : public Subject {
 public:
  explicit Formula(Cost cost) : cost_(std::move(cost)) {}

  Measurement measure(const Point& point) override {
    asked.push_back(point);
    const std::optional<double> time = cost_(point);
    return time ? Measurement{.times_ms = {*time}} : Measurement{Status::kCrashed};
  }

  std::vector<Point> asked;

 private:
  Cost cost_;
};

/// 1 where every choice is the third.
std::optional<double> bowl(const Point& point) {
  double time = 1;
  for (const char16_t choice : point) time += std::pow(choice - 2, 2);
  return time;
}

double best_of(const TuneRun& run) { return run.best_measurement().times_ms.at(0); }

class EveryStrategy : public testing::TestWithParam<const char*> {
 protected:
  static SearchPlan plan_for(const Space& space, int64_t trials) {
    const StrategyKind& strategy = strategy_named(GetParam());
    return {strategy, 7, trials_allowed({.trials = trials}, strategy, space)};
  }

  static TuneRun run_on(const Space& space, Formula& subject, const SearchPlan& plan) {
    TuneRun run = run_in(space);
    search(space, subject, plan, run);
    EXPECT_EQ(std::set(subject.asked.begin(), subject.asked.end()).size(), subject.asked.size());
    for (const Point& point : subject.asked) EXPECT_TRUE(space.contains(point));
    return run;
  }
};

TEST_P(EveryStrategy, TakesParametersWithOneOrTwoValues) {
  const char* powers = "[2**i for i in range(7)]";
  const Space space = space_of({{"w", "[5]"}, {"x", "[1, 64]"}, {"y", powers}, {"z", powers}});
  Formula subject(bowl);
  EXPECT_EQ(run_on(space, subject, plan_for(space, 60)).trials.size(), 60);

  const Space one = space_of({{"w", "[5]"}});
  Formula other(bowl);
  EXPECT_EQ(run_on(one, other, plan_for(one, 60)).trials.size(), 1);
}

TEST_P(EveryStrategy, StopsWhenItHasSeenTheWholeSpace) {
  const Space space = space_of({{"a", "range(5)"}, {"b", "range(6)"}});
  Formula subject(bowl);
  const TuneRun run = run_on(space, subject, plan_for(space, 100));
  EXPECT_EQ(subject.asked.size(), 30);
  EXPECT_EQ(run.stop, StopReason::kExhausted);
  EXPECT_EQ(best_of(run), 1);
}

TEST_P(EveryStrategy, ProposesOnlyWhatIsValid) {
  const Space space =
      space_of({{"a", "[1, 2, 4, 8]"}, {"b", "[1, 2, 4, 8]"}, {"c", "range(20)"}}, {"a*b == 8"});
  Formula subject(bowl);
  SearchPlan plan = plan_for(space, 100);
  plan.first = space.find({{"a", "2"}, {"b", "4"}, {"c", "0"}});
  run_on(space, subject, plan);
  ASSERT_EQ(subject.asked.size(), 80);
  EXPECT_EQ(subject.asked.front(), plan.first);
  for (const Point& point : subject.asked)
    EXPECT_EQ(value_of(space, point, "a") * value_of(space, point, "b"), 8);
}

TEST_P(EveryStrategy, GoesOnThroughFailuresAndEqualTimes) {
  const Space space = space_of({{"a", "range(10)"}, {"b", "['x', 'y', 'z']"}, {"c", "range(3)"}});
  Formula failing([](const Point&) { return std::nullopt; });
  const TuneRun run = run_on(space, failing, plan_for(space, 50));
  EXPECT_EQ(run.trials.size(), 50);
  EXPECT_FALSE(run.best);
  Formula flat([](const Point& point) { return point[0] < 3 ? std::nullopt : std::optional(2.0); });
  EXPECT_EQ(best_of(run_on(space, flat, plan_for(space, 50))), 2);
}

TEST_P(EveryStrategy, ResumesWithoutRepeating) {
  const Space space = space_of({{"a", "range(10)"}, {"b", "range(10)"}});
  Formula before(bowl);
  const TuneRun first = run_on(space, before, plan_for(space, 25));
  SearchPlan plan = plan_for(space, 40);
  for (size_t i = 0; i < 25; ++i)
    plan.resumed.emplace_back(before.asked[i], first.trials[i].measurement);
  Formula after(bowl);
  EXPECT_EQ(run_on(space, after, plan).resumed, 25);
  EXPECT_EQ(after.asked.size(), 15);
  for (const Point& point : after.asked)
    EXPECT_THAT(before.asked, testing::Not(testing::Contains(point)));
}

INSTANTIATE_TEST_SUITE_P(Search, EveryStrategy,
                         testing::Values("model", "genetic", "random", "exhaustive"));

TEST(Search, ABudgetNeverExceedsTheSpace) {
  const Space space = space_of({{"a", "range(488)"}});
  const StrategyKind& random = strategy_named("random");
  EXPECT_EQ(trials_allowed({.trials = 97600}, random, space), 488);
  EXPECT_EQ(trials_allowed({.share = 0.005}, random, space), 2);
  EXPECT_EQ(trials_allowed({.share = 1e-9}, random, space), 1);
}

TEST(Search, TheLearnersDescendInASpaceTooLargeToList) {
  std::vector<std::pair<std::string, std::string>> parameters;
  for (char name = 'a'; name <= 'm'; ++name)
    parameters.emplace_back(std::string(1, name), "range(10)");
  const Space space = space_of(parameters, {"a+b+c+d+e+f+g+h+i+j+k+l+m < 70"});
  const auto best_by = [&](const char* strategy) {
    Formula subject(bowl);
    TuneRun run;
    search(space, subject, {strategy_named(strategy), 1, 150}, run);
    return best_of(run);
  };
  EXPECT_LT(best_by("model"), best_by("random") / 3);
  EXPECT_LT(best_by("genetic"), best_by("random") / 1.5);
}

TEST(Search, TheGeneticStrategyStopsWhenItStagnates) {
  const Space space = space_of({{"a", "range(30)"}, {"b", "range(30)"}, {"c", "range(30)"}});
  Formula subject(bowl);
  TuneRun run;
  search(space, subject, {strategy_named("genetic"), 1, 5000}, run);
  EXPECT_EQ(run.stop, StopReason::kStagnation);
  EXPECT_LT(run.trials.size(), 1000);
  EXPECT_LT(best_of(run), 10);
}

TEST(WarmStart, SuggestsWhatDidWellEverywhereAndIsValidHere) {
  const Space space = space_of({{"a", "[8, 16, 32, 64, 128]"}}, {"a != 128"});
  const auto source = [](const std::vector<std::pair<int, double>>& times) {
    std::vector<std::pair<Settings, double>> rows;
    rows.reserve(times.size());
    for (const auto& [a, time] : times) rows.emplace_back(Settings{{"a", std::to_string(a)}}, time);
    return rows;
  };
  WarmStart warm(space);
  warm.add(source({{128, 1}, {8, 2}, {30, 2.2}, {16, 5}, {64, 9}, {65, 9}}));
  warm.add(source({{128, 10}, {64, 20}, {32, 22}, {16, 50}, {8, 90}, {9, 90}}));
  EXPECT_FALSE(warm.add({{{{"other", "1"}}, 1.0}}));
  ASSERT_EQ(warm.suggestions().size(), 4);
  EXPECT_EQ(value_of(space, warm.suggestions().front(), "a"), 32);
}

}  // namespace
}  // namespace opgauge::tune
