#include <gmock/gmock.h>

#include <set>

#include "base/error.h"
#include "tune/printed_time.h"
#include "tune/spaces.h"

namespace opgauge::tune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Space small(const std::vector<std::string>& restrictions) {
  return space_of({{"a", "[1, 2, 3, 4, 6, 8]"}, {"b", "range(1, 5)"}, {"c", "[0, 1]"}},
                  restrictions);
}

std::vector<std::pair<std::string, std::string>> digits(int count) {
  std::vector<std::pair<std::string, std::string>> parameters;
  parameters.reserve(count);
  for (int i = 0; i < count; ++i) parameters.emplace_back("p" + std::to_string(i), "range(10)");
  return parameters;
}

TEST(Space, CountsAsPythonDoes) {
  const std::vector<std::pair<std::string, int>> counts{
      {"a/b == 2", 8},          {"a//b == 2", 10},           {"a % (b/2) == 0", 36},
      {"4 <= a*b <= 12", 26},   {"a in [2,4]", 16},          {"c == 0 or a % c == 0", 48},
      {"max(a,b) <= 3", 18},    {"not (a==1 and b==1)", 46}, {"a**2 <= 16", 32},
      {"(c or 4) * a == 8", 8}, {"(c and b) == 3", 6},       {"(a if c else b) == 4", 10},
      {"-a % 4 == 1", 8},       {"a in range(2, 7, 2)", 24}, {"a << c == 8", 8},
      {"a | b == 3", 14},       {"1 // (b/10) == 9", 12},    {"int(-a / 4) == 0", 24},
  };
  for (const auto& [restriction, count] : counts)
    EXPECT_EQ(small({restriction}).size(), count) << restriction;
}

TEST(Space, NamesWhatIsWrong) {
  const auto fails_with = [](const std::vector<std::string>& restrictions, const char* words) {
    EXPECT_THAT([&] { small(restrictions); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  fails_with({"z > 1"}, "the restriction 'z > 1': unknown parameter 'z'");
  fails_with({"b > 1", "a > 100", "a > b"}, "'a > 100' leaves no configuration");
  fails_with({"a > 4", "a < 4"}, "'a < 4' leaves no configuration");
  fails_with({"1 > 2"}, "'1 > 2' leaves no configuration");
  fails_with({"a % c == 0"}, "'a % c == 0' divides by zero, or has no value, at a=1, c=0");
  fails_with({"a % c == 0 or c == 0"}, "divides by zero");
}

TEST(Space, AnotherRestrictionMayGuardADivision) {
  EXPECT_EQ(small({"a % c == 0", "c != 0"}).size(), 24);
  EXPECT_EQ(small({"c != 0", "a % c == 0"}).size(), 24);
}

TEST(Space, ListsEachValidPointOnce) {
  const Space space = small({"a % b == 0", "c == 1"});
  std::set<Point> points;
  for (uint64_t i = 0; i < 14; ++i) points.insert(space.at(i));
  EXPECT_EQ(space.size(), 14);
  EXPECT_EQ(points.size(), 14);
  for (const Point& point : points) EXPECT_TRUE(space.contains(point));
  EXPECT_FALSE(space.find({{"a", "3"}, {"b", "2"}, {"c", "1"}}));
}

TEST(Space, CountsAHugeOneWhoseRestrictionsAreApart) {
  const Space space = space_of(digits(13), {"p0 < p1", "p11 == p12"});
  EXPECT_TRUE(space.is_counted());
  EXPECT_EQ(space.size(), 45 * 10 * 1e9);
}

TEST(Space, SamplesOneThatCannotBeListed) {
  const Space space =
      space_of(digits(13), {"(p0+p1+p2+p3+p4+p5+p6+p7+p8+p9+p10+p11+p12) % 10 == 0"});
  EXPECT_FALSE(space.is_counted());
  EXPECT_NEAR(space.size() / 1e12, 1, 0.1);
  Random random(1);
  const std::vector<Point> points = space.sample(100, random);
  EXPECT_GT(std::set(points.begin(), points.end()).size(), 70);
  for (const Point& point : points) {
    int sum = 0;
    for (const char16_t digit : point) sum += digit;
    EXPECT_EQ(sum % 10, 0);
  }
}

TEST(Space, FindsPointsThatRejectionNeverWould) {
  std::vector<std::string> chain;
  for (int i = 1; i < 40; ++i) {
    chain.push_back("abs(p" + std::to_string(i - 1) + " - p" + std::to_string(i) + ") == 1");
  }
  const Space space = space_of(digits(40), chain);
  Random random(1);
  const std::vector<Point> points = space.sample(10, random);
  ASSERT_EQ(points.size(), 10);
  for (int i = 1; i < 40; ++i) EXPECT_EQ(std::abs(points[0][i] - points[0][i - 1]), 1);
}

TEST(ValueList, ReadsPython) {
  EXPECT_THAT(read_value_list("[1, 2] + list(range(32, 96+1, 32))"),
              ElementsAre("1", "2", "32", "64", "96"));
  EXPECT_THAT(read_value_list("[2**i for i in range(5) if i % 2 == 0]"),
              ElementsAre("1", "4", "16"));
  EXPECT_THAT(read_value_list("['a,b', \"c + d\", True, 0.50, 2.0,]"),
              ElementsAre("a,b", "c + d", "true", "0.5", "2.0"));
  EXPECT_THAT(read_value_list("range(3, 0, -1)"), ElementsAre("3", "2", "1"));
  for (const char* bad :
       {"range(10**12)", "range(1, 5, 0)", "[x]", "__import__('os')", "[1", "[1/0]"}) {
    EXPECT_THROW(read_value_list(bad), InputError) << bad;
  }
}

TEST(PrintedTime, IsFoundInItsUnit) {
  const auto last = [](const std::string& output, const std::string& pattern = "") {
    const auto found = TimeFinder(pattern).find(output);
    return found.empty() ? -1 : found.back().time_ms;
  };
  EXPECT_DOUBLE_EQ(last("block 32\n1.5\n"), 1.5);
  EXPECT_DOUBLE_EQ(last("n=4096: 250 us, 12.5 GB/s, 3 samples"), 0.25);
  EXPECT_DOUBLE_EQ(last("took 2e-3s."), 2);
  EXPECT_DOUBLE_EQ(last("{\"time_us\": 40, \"size\": 7}"), 0.04);
  EXPECT_DOUBLE_EQ(last("Time (s): 0.5\ntimeout: 9"), 500);
  EXPECT_DOUBLE_EQ(last("min 1 ms, mean 2 µs, max 3 ms", "mean ([0-9.]+)"), 0.002);
  EXPECT_EQ(last("1,5 ms"), 0);
  EXPECT_EQ(last("32 blocks"), -1);
}

}  // namespace
}  // namespace opgauge::tune
