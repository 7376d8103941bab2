#include <gtest/gtest.h>

#include "report/answer.h"
#include "report/grid.h"
#include "report/numbers.h"

namespace opgauge {
namespace {

CaseResult led_by(const std::string& fastest, Speedup speedup) {
  return {.lead = Lead{fastest, "peer", speedup}};
}

constexpr Speedup kClear{1.043, 1.031, 1.052, Verdict::kFaster};
constexpr Speedup kTied{1.001, 0.99, 1.01, Verdict::kSame};
constexpr Speedup kOpen{1.02, 0.97, 1.08, Verdict::kUnclear};

TEST(Answer, ClaimsNoMoreThanTheVerdict) {
  EXPECT_EQ(answer(led_by("mine", kClear)),
            "mine is fastest, 1.043× the speed of peer (1.031 to 1.052).");
  EXPECT_EQ(answer(led_by("mine", kTied)), "mine and peer tie for fastest, within 2%.");
  EXPECT_EQ(answer(led_by("mine", kOpen)),
            "mine and peer are too close to call (speed-up 0.970 to 1.080).");
  EXPECT_EQ(answer(CaseResult{}), "No implementation could run.");
}

TEST(Answer, PutsFaultsFirst) {
  CaseResult faulty = led_by("mine", kTied);
  faulty.results = {{"old", Status::kWrong}, {"mkl", Status::kUnsupported}};
  EXPECT_EQ(answer(faulty), "old is wrong; mine and peer tie for fastest, within 2%.");
  EXPECT_EQ(
      answer(CompareResult{.cases = {led_by("mine", kClear), led_by("mine", kClear), faulty}}),
      "old is wrong in 1 of 3 cases; mine is fastest in 2; the leaders tie in 1.");
}

TEST(Numbers, HaveThreeDigitsAndAFittingUnit) {
  EXPECT_EQ(format_time(Seconds(812.4e-9)), "812 ns");
  EXPECT_EQ(format_time(Seconds(999.7e-6)), "1.00 ms");
  EXPECT_EQ(format_time(Seconds(1234)), "1234 s");
  EXPECT_EQ(format_figure(9.996), "10.0");
  EXPECT_EQ(format_figure(0.000486), "0.000486");
}

TEST(Grid, AlignsWideCharacters) {
  const Grid grid{{{"name"}, {"time", true}},
                  {{{"算子"}, {"1 µs"}}, {{"a"}, {"10 ms"}}, {{"short"}}}};
  EXPECT_EQ(grid.aligned(false), "  name    time\n  算子    1 µs\n  a      10 ms\n  short\n");
}

TEST(Grid, KeepsTextAsText) {
  const Grid grid{{{"name"}, {"n", true}}, {{{"=a\"b,c\\d|<i>\x1b"}, {"-1"}}}};
  EXPECT_EQ(grid.csv(), "name,n\n\"'=a\"\"b,c\\d|<i>\x1b\",-1\n");
  EXPECT_EQ(grid.markdown(),
            "| name | n |\n| --- | ---: |\n"
            R"(| =a"b,c\\d\|\<i\>\\x1b | -1 |)"
            "\n");
  EXPECT_EQ(grid.aligned(false).find('\x1b'), std::string::npos);
}

}  // namespace
}  // namespace opgauge
