#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/texts.h"

namespace opgauge {

/// What cannot be told: a missing value, a division by zero, or anything computed from one.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// A value for each row of a table. True is 1 and false is 0; a text is its id in `texts`.
struct Column {
  static constexpr int8_t kCannotTell = -1;

  double uniform = kUnknown;  ///< Of every row, if no list holds anything.
  std::vector<double> numbers;
  std::span<const double> borrowed;  ///< In place of `numbers`.
  std::span<const uint32_t> index;   ///< If rows share `numbers`: which is each one's.
  std::vector<int8_t> truths;
  const Texts* texts = nullptr;

  bool is_uniform() const { return numbers.empty() && borrowed.empty() && truths.empty(); }
  double operator[](size_t row) const {
    if (!truths.empty()) return truths[row] == kCannotTell ? kUnknown : truths[row];
    if (!numbers.empty()) return numbers[index.empty() ? row : index[row]];
    return borrowed.empty() ? uniform : borrowed[row];
  }

  /// Each row as 1, 0 or kCannotTell.
  std::vector<int8_t> as_truths(size_t rows) const;
};

/// The project's one expression language, which docs/rules.md describes: Python's arithmetic and
/// comparisons, with three-valued logic, evaluated on whole columns.
class Expression {
 public:
  enum class Op : uint8_t {
    kNumber,
    kText,
    kName,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kFloorDivide,
    kModulo,
    kPower,
    kBitAnd,
    kBitOr,
    kBitXor,
    kLess,
    kLessOrEqual,
    kEqual,
    kAnd,
    kOr,
    kNot,
    kContain,
    kLike,
    kAbs,
    kCeil,
    kFloor,
    kTruncate,
    kLog2,
    kRound,
    kMin,
    kMax,
    kLargest,
    kFirst,
    kKnown,
    kIf,
    kSum,
  };
  struct Node {
    Op op;
    std::vector<size_t> operands;  ///< Earlier nodes.
    double number = 0;
    std::string text;
  };

  /// With Python's, `and` and `or` give one of their operands, and the first must be known.
  enum class Logic : uint8_t { kThreeValued, kPython };

  /// Throws InputError, which names the place in `source`.
  explicit Expression(std::string_view source, Logic logic = Logic::kThreeValued);

  const std::string& source() const { return source_; }

  /// Each name that it reads, once.
  std::vector<std::string> names() const;

  /// Throws InputError unless the result is a number and texts meet only texts in quotes.
  void check_types(const std::function<bool(const std::string&)>& is_text) const;

  /// The types must have been checked. What `lookup` returns must outlast the call.
  Column evaluate(size_t rows,
                  const std::function<const Column&(const std::string&)>& lookup) const;

  /// The literal that stands for `text`.
  static std::string quoted(std::string_view text);

 private:
  std::string source_;
  std::vector<Node> nodes_;  ///< The result is the last.
};

}  // namespace opgauge
