#include "measure/statistics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "measure/signed_rank.h"

namespace opgauge {
namespace {

TEST(Statistics, QuantilesInterpolate) {
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0), 1);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0.25), 1.75);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 1), 4);
  EXPECT_EQ(median({7}), 7);
}

TEST(Statistics, OutliersCountOnEitherSideEvenWithNoSpread) {
  EXPECT_EQ(count_outliers({10, 10, 10, 10, 10, 10, 10, 100}), 1);
  EXPECT_EQ(count_outliers({10, 10, 10, 10, 10, 10, 10, 1}), 1);
  EXPECT_EQ(count_outliers({10, 10, 10, 10, 10.001}), 0);
  EXPECT_EQ(count_outliers({0, 0, 0}), 0);
  EXPECT_EQ(count_outliers({8, 9, 10, 11, 12, 14}), 0);
}

TEST(Statistics, AVerdictNeedsTheWholeInterval) {
  EXPECT_EQ(verdict_for(1.011, 1.5), Verdict::kFaster);
  EXPECT_EQ(verdict_for(1.009, 1.5), Verdict::kUnclear);
  EXPECT_EQ(verdict_for(0.5, 0.989), Verdict::kSlower);
  EXPECT_EQ(verdict_for(0.5, 0.991), Verdict::kUnclear);
  EXPECT_EQ(verdict_for(0.981, 1.019), Verdict::kSame);
  EXPECT_EQ(verdict_for(0.979, 1.019), Verdict::kUnclear);
  EXPECT_EQ(verdict_for(0.99, 1.021), Verdict::kUnclear);
}

TEST(Statistics, LooksGrowByHalf) {
  EXPECT_EQ(next_look(kFirstLook), 15);
  EXPECT_EQ(next_look(15), 22);
  EXPECT_EQ(next_look(22), 33);
}

TEST(Statistics, ManyRoundsOfFewProcessesAreNoEvidence) {
  const Times few(3, std::vector(1000, 1.0));
  EXPECT_FALSE(paired_speedup(few, Times(3, std::vector(1000, 2.0))));
  EXPECT_TRUE(paired_speedup(Times(kFirstLook, {1.0}), Times(kFirstLook, {2.0})));
}

std::vector<double> sorted_pair_averages(const std::vector<double>& values) {
  std::vector<double> averages;
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t j = i; j < values.size(); ++j) averages.push_back((values[i] + values[j]) / 2);
  }
  std::ranges::sort(averages);
  return averages;
}

TEST(SignedRank, MatchesThePublishedCriticalValues) {
  struct Row {
    size_t count;
    double error;
    size_t critical;
  };
  Random random(1);
  for (const Row row :
       {Row{10, 0.05, 8}, {10, 0.01, 3}, {15, 0.01, 15}, {20, 0.05, 52}, {30, 0.01, 109}}) {
    std::vector<double> values(row.count);
    for (double& value : values) value = random.fraction();
    const std::vector<double> averages = sorted_pair_averages(values);
    const Interval interval = signed_rank_interval(values, row.error).value_or(Interval{});
    EXPECT_NEAR(interval.low, averages[row.critical], 1e-12);
    EXPECT_NEAR(interval.high, averages[averages.size() - 1 - row.critical], 1e-12);
    EXPECT_NEAR(pseudo_median(values), median(averages), 1e-12);
  }
}

TEST(SignedRank, MissesAsOftenAsItSaysEvenWithHeavyTails) {
  Random random(2);
  for (const size_t count : {22, 150}) {
    int misses = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> values(count);
      for (double& value : values) value = std::tan(3.1 * (random.fraction() - 0.5));
      const Interval interval = signed_rank_interval(values, 0.05).value_or(Interval{});
      misses += interval.low > 0 || interval.high < 0 ? 1 : 0;
    }
    EXPECT_NEAR(misses, 100, 30) << count;
  }
}

}  // namespace
}  // namespace opgauge
