#include "base/expression.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "base/decimal.h"
#include "base/error.h"

namespace opgauge {
namespace {

using Columns = std::map<std::string, Column>;

Column evaluate(const std::string& source, const Columns& columns = {}, size_t rows = 1) {
  const Expression expression(source);
  expression.check_types(
      [&](const std::string& name) { return columns.at(name).texts != nullptr; });
  return expression.evaluate(
      rows, [&](const std::string& name) -> const Column& { return columns.at(name); });
}

TEST(Expression, HasPythonsArithmetic) {
  const std::map<std::string, double> cases{{"1+2*3", 7},
                                            {"1-2+5", 4},
                                            {"7/2", 3.5},
                                            {"-7//2", -4},
                                            {"-7%3", 2},
                                            {"7%-3", -2},
                                            {"-2**2", -4},
                                            {"2**3**2", 512},
                                            {"12&(12-1)", 8},
                                            {"1 < 2 < 2", 0},
                                            {"3 >= 3 > 1", 1},
                                            {"2 not in [1, 3]", 1},
                                            {"1 || 0 && 0", 1},
                                            {"not 1 == 2", 1},
                                            {"max(1, 5, 2) + min(4, 3)", 8},
                                            {"round(2.126, 2)", 2.13}};
  for (const auto& [source, value] : cases) EXPECT_EQ(evaluate(source)[0], value) << source;
}

TEST(Expression, CannotTellOnlyWhenItMatters) {
  for (const char* source : {"1/0", "1%0 > 0", "!unknown", "unknown && 1", "unknown || 0",
                             "max(1, unknown)", "1.5 & 1"}) {
    EXPECT_TRUE(std::isnan(evaluate(source)[0])) << source;
  }
  for (const char* source :
       {"!(unknown && 0)", "unknown || 1", "largest(unknown, 1)", "first(1/0, 1)", "!known(1/0)"}) {
    EXPECT_EQ(evaluate(source)[0], 1) << source;
  }
}

TEST(Expression, RunsOnColumnsLongerThanABlock) {
  constexpr size_t kRows = 1001;
  Texts texts;
  Columns columns{{"n", {}}, {"word", {.texts = &texts}}};
  for (size_t row = 0; row < kRows; ++row) {
    columns["n"].numbers.push_back(row == 7 ? kUnknown : static_cast<double>(row));
    columns["word"].numbers.push_back(
        row % 3 == 0 ? kUnknown : texts.intern(row % 3 == 1 ? "Align1" : "align16"));
  }
  EXPECT_EQ(evaluate("sum(n)", columns, kRows)[0], 500'500 - 7);
  EXPECT_EQ(evaluate("sum(like(word, '*align1'))", columns, kRows)[0], 334);
  EXPECT_EQ(evaluate("sum(word contain 'align1' && 'x' != word)", columns, kRows)[0], 333);
  const Column above = evaluate("n > sum(n) / sum(known(n))", columns, kRows);
  EXPECT_EQ(above[500], 0);
  EXPECT_EQ(above[1000], 1);
  EXPECT_TRUE(std::isnan(above[7]));
}

TEST(Expression, RefusesWhatItCannotMean) {
  for (const char* source : {"", "1 +", "(1", "1 2", "1 = 1", "'a", "'a' + 1", "1 contain 'a'",
                             "abs(1, 2)", "exec(1)"}) {
    EXPECT_THROW(evaluate(source), InputError) << source;
  }
}

int64_t nanoseconds(std::string_view micros, char mark = '.') {
  const auto number = parse_decimal(micros, mark);
  return number ? number->scaled(3).value_or(Decimal::Rounded{-2, 0}).whole : -1;
}

TEST(Decimal, KeepsEveryDigitOfATimeStamp) {
  EXPECT_EQ(nanoseconds("1764246877073569.641"), 1'764'246'877'073'569'641);
  EXPECT_EQ(nanoseconds("1764246877073569.641000"), 1'764'246'877'073'569'641);
  EXPECT_EQ(nanoseconds("1.69512E+15"), 1'695'120'000'000'000'000);
  EXPECT_EQ(nanoseconds("1.234.567,8", ','), 1'234'567'800);
  EXPECT_EQ(nanoseconds("0.0005"), 1);
  EXPECT_EQ(nanoseconds("1e30"), -2);
  for (const char* text : {"", ".", "1,23", "0,123", "1.2.3", "1e", "12 us"})
    EXPECT_EQ(nanoseconds(text), -1) << text;
}

}  // namespace
}  // namespace opgauge
