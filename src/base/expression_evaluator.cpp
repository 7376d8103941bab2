#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/expression.h"
#include "base/large_vector.h"
#include "base/vectorized.h"

namespace opgauge {
namespace {

using Op = Expression::Op;
using Node = Expression::Node;

/// Rows at a time: every node's values stay in the cache.
constexpr size_t kBlock = 256;

bool is_logical(Op op) { return (op >= Op::kLess && op <= Op::kLike) || op == Op::kKnown; }

/// Whether one unknown operand makes the result unknown.
bool is_strict(Op op) { return op != Op::kAnd && op != Op::kOr && op < Op::kLargest; }

double truth(bool holds, double a, double b) {
  const double known = holds ? 1 : 0;
  return std::isunordered(a, b) ? kUnknown : known;
}

bool is_true(double value) { return value < 0 || value > 0; }

double quotient(double a, double b) { return b == 0 ? kUnknown : a / b; }

/// The floor of a rounded quotient can be one too high: Python's 1 // 0.1 is 9.
double exact_modulo(double a, double b) {
  const double rest = b == 0 ? kUnknown : std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double exact_floor_quotient(double a, double b) {
  return std::rint(quotient(a - exact_modulo(a, b), b));
}

bool are_whole(const double* values, size_t count) {
  int fractions = 0;
  for (size_t i = 0; i < count; ++i) fractions += std::floor(values[i]) < values[i] ? 1 : 0;
  return fractions == 0;
}

template <typename Operation>
double on_bits(double a, double b, Operation operation) {
  constexpr double kLimit = 0x1p62;
  if (std::isunordered(a, b) || std::abs(a) > kLimit || std::abs(b) > kLimit) return kUnknown;
  const auto left = static_cast<int64_t>(a);
  const auto right = static_cast<int64_t>(b);
  const bool are_exact = static_cast<double>(left) == a && static_cast<double>(right) == b;
  return are_exact ? static_cast<double>(operation(left, right)) : kUnknown;
}

double power(double a, double b) {
  const double result = std::pow(a, b);
  return std::isunordered(a, b) || !std::isfinite(result) ? kUnknown : result;
}

double both(double a, double b) { return a == 0 || b == 0 ? 0 : truth(true, a, b); }
double either(double a, double b) { return is_true(a) || is_true(b) ? 1 : truth(false, a, b); }
double first_known(double a, double b) { return std::isnan(a) ? b : a; }
double largest_known(double a, double b) { return b > a ? b : first_known(a, b); }
double smaller(double a, double b) { return std::isunordered(a, b) ? kUnknown : std::min(a, b); }
double larger(double a, double b) { return std::isunordered(a, b) ? kUnknown : std::max(a, b); }
double chosen(double test, double yes, double no) {
  return std::isnan(test) ? kUnknown : test != 0 ? yes : no;
}

OPGAUGE_VECTORIZED void apply(Op op, const std::array<const double*, 3>& operands,
                              std::span<double> out) {
  const auto [a, b, c] = operands;
  const auto each = [out, left = a, right = b](auto function) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = function(left[i], right[i]);
  };
  using D = double;
  switch (op) {
    case Op::kAdd:
      return each([](D x, D y) { return x + y; });
    case Op::kSubtract:
      return each([](D x, D y) { return x - y; });
    case Op::kMultiply:
      return each([](D x, D y) { return x * y; });
    case Op::kDivide:
      return each([](D x, D y) { return quotient(x, y); });
    case Op::kFloorDivide:
      if (!are_whole(b, out.size())) return each(exact_floor_quotient);
      return each([](D x, D y) { return std::floor(quotient(x, y)); });
    case Op::kModulo:
      if (!are_whole(b, out.size())) return each(exact_modulo);
      return each([](D x, D y) { return x - y * std::floor(quotient(x, y)); });
    case Op::kPower:
      return each([](D x, D y) { return power(x, y); });
    case Op::kBitAnd:
      return each([](D x, D y) { return on_bits(x, y, std::bit_and()); });
    case Op::kBitOr:
      return each([](D x, D y) { return on_bits(x, y, std::bit_or()); });
    case Op::kBitXor:
      return each([](D x, D y) { return on_bits(x, y, std::bit_xor()); });
    case Op::kLess:
      return each([](D x, D y) { return truth(x < y, x, y); });
    case Op::kLessOrEqual:
      return each([](D x, D y) { return truth(x <= y, x, y); });
    case Op::kEqual:
      return each([](D x, D y) { return truth(x == y, x, y); });
    case Op::kAnd:
      return each([](D x, D y) { return both(x, y); });
    case Op::kOr:
      return each([](D x, D y) { return either(x, y); });
    case Op::kNot:
      return each([](D x, D) { return truth(x == 0, x, x); });
    case Op::kAbs:
      return each([](D x, D) { return std::abs(x); });
    case Op::kCeil:
      return each([](D x, D) { return std::ceil(x); });
    case Op::kFloor:
      return each([](D x, D) { return std::floor(x); });
    case Op::kTruncate:
      return each([](D x, D) { return std::trunc(x); });
    case Op::kLog2:
      return each([](D x, D) { return x > 0 ? std::log2(x) : kUnknown; });
    case Op::kMin:
      return each([](D x, D y) { return smaller(x, y); });
    case Op::kMax:
      return each([](D x, D y) { return larger(x, y); });
    case Op::kLargest:
      return each([](D x, D y) { return largest_known(x, y); });
    case Op::kFirst:
      return each([](D x, D y) { return first_known(x, y); });
    case Op::kKnown:
      return each([](D x, D) { return truth(!std::isnan(x), 0, 0); });
    case Op::kRound:
      return each([digits = 0.0, scale = 1.0](D x, D y) mutable {
        if (y != digits) scale = std::pow(10.0, digits = y);
        return std::rint(x * scale) / scale;
      });
    default:
      for (size_t i = 0; i < out.size(); ++i) out[i] = chosen(a[i], b[i], c[i]);
  }
}

class Evaluation {
 public:
  Evaluation(const std::vector<Node>& nodes, size_t rows,
             const std::function<const Column&(const std::string&)>& lookup)
      : nodes_(nodes), rows_(rows), states_(nodes.size()) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].op == Op::kName) states_[i].column = &lookup(nodes[i].text);
      fold(i);
    }
  }

  Column result() {
    const size_t root = nodes_.size() - 1;
    Column column;
    if (states_[root].is_uniform) {
      column.uniform = states_[root].block[0];
    } else if (is_logical(nodes_[root].op)) {
      column.truths.resize(rows_);
      run(root, [&](size_t first, std::span<const double> values) {
        std::ranges::transform(values, column.truths.data() + first, [](double value) {
          return static_cast<int8_t>(static_cast<int>(first_known(value, Column::kCannotTell)));
        });
      });
    } else {
      reserve_large(column.numbers, rows_);
      run(root, [&](size_t, std::span<const double> values) {
        column.numbers.insert(column.numbers.end(), values.begin(), values.end());
      });
    }
    return column;
  }

 private:
  struct State {
    const Column* column = nullptr;
    bool is_uniform = false;
    std::vector<double> block = std::vector<double>(kBlock);
    const double* values = block.data();  ///< Of the current rows; a column's own if it can be.
    std::vector<int8_t> answers;          ///< Of a test of text, by the text's id.
  };

  void make_uniform(size_t index, double value) {
    states_[index].is_uniform = true;
    std::ranges::fill(states_[index].block, value);
  }

  /// Works out at once what is the same for all rows.
  void fold(size_t index) {
    const Node& node = nodes_[index];
    if (node.op == Op::kNumber || node.op == Op::kText) return make_uniform(index, node.number);
    if (const Column* column = states_[index].column) {
      if (column->is_uniform()) make_uniform(index, column->uniform);
      return;
    }
    if (node.op == Op::kSum) return make_uniform(index, sum_of(node.operands[0]));
    bool all_uniform = true;
    for (const size_t operand : node.operands) {
      all_uniform &= states_[operand].is_uniform;
      if (!states_[operand].is_uniform) continue;
      const double value = states_[operand].block[0];
      if (is_strict(node.op) && std::isnan(value)) return make_uniform(index, kUnknown);
      if (node.op == Op::kAnd && value == 0) return make_uniform(index, 0);
    }
    if (!all_uniform) return;
    compute(index, 0, 1);
    make_uniform(index, states_[index].block[0]);
  }

  /// Of the known values. It is unknown only if all are.
  double sum_of(size_t index) {
    // Four chains of additions, since one would wait for itself.
    std::array<double, 4> sums{};
    bool is_known = rows_ == 0;
    run(index, [&](size_t, std::span<const double> values) {
      std::array<double, 4> parts{};
      size_t i = 0;
      for (; i + parts.size() <= values.size(); i += parts.size()) {
        for (size_t j = 0; j < parts.size(); ++j) parts[j] += first_known(values[i + j], 0);
      }
      for (; i < values.size(); ++i) parts[0] += first_known(values[i], 0);
      for (size_t j = 0; j < parts.size(); ++j) sums[j] += parts[j];
      is_known =
          is_known || std::ranges::any_of(values, [](double one) { return !std::isnan(one); });
    });
    return is_known ? sums[0] + sums[1] + sums[2] + sums[3] : kUnknown;
  }

  void run(size_t root, const std::function<void(size_t, std::span<const double>)>& take) {
    std::vector<bool> is_needed(root + 1);
    is_needed[root] = true;
    std::vector<size_t> steps;
    for (size_t index = root + 1; index-- > 0;) {
      if (!is_needed[index] || states_[index].is_uniform) continue;
      steps.push_back(index);
      for (const size_t operand : nodes_[index].operands) is_needed[operand] = true;
    }
    std::ranges::reverse(steps);
    for (size_t first = 0; first < rows_; first += kBlock) {
      const size_t count = std::min(kBlock, rows_ - first);
      for (const size_t index : steps) compute(index, first, count);
      take(first, {states_[root].values, count});
    }
  }

  void compute(size_t index, size_t first, size_t count) {
    const Node& node = nodes_[index];
    const std::span out(states_[index].block.data(), count);
    if (const Column* column = states_[index].column) {
      states_[index].values = load(*column, first, out);
      return;
    }
    if (nodes_[node.operands.back()].op == Op::kText) return test_texts(index, out);
    const auto values = [&](size_t i) {
      return states_[node.operands[std::min(i, node.operands.size() - 1)]].values;
    };
    apply(node.op, {values(0), values(1), values(2)}, out);
  }

  static const double* load(const Column& column, size_t first, std::span<double> out) {
    constexpr std::array kByTruth{kUnknown, 0.0, 1.0};
    if (!column.truths.empty()) {
      for (size_t i = 0; i < out.size(); ++i) out[i] = kByTruth[column.truths[first + i] + 1];
    } else if (!column.index.empty()) {
      for (size_t i = 0; i < out.size(); ++i) out[i] = column.numbers[column.index[first + i]];
    } else {
      return (column.borrowed.empty() ? column.numbers.data() : column.borrowed.data()) + first;
    }
    return out.data();
  }

  void test_texts(size_t index, std::span<double> out) {
    constexpr int8_t kUnasked = 3;
    constexpr std::array kByAnswer{0.0, 1.0, kUnknown};
    const State& subject = states_[nodes_[index].operands[0]];
    const Texts& texts = *subject.column->texts;
    std::vector<int8_t>& answers = states_[index].answers;
    answers.resize(texts.size(), kUnasked);
    answers[0] = 2;
    for (size_t i = 0; i < out.size(); ++i) {
      const auto id = static_cast<int64_t>(std::max(0.0, subject.values[i]));
      if (answers[id] == kUnasked) answers[id] = passes(nodes_[index], texts[id]) ? 1 : 0;
      out[i] = kByAnswer[answers[id]];
    }
  }

  bool passes(const Node& test, std::string_view text) const {
    return std::any_of(test.operands.begin() + 1, test.operands.end(), [&](size_t operand) {
      const std::string& wanted = nodes_[operand].text;
      if (test.op == Op::kEqual) return text == wanted;
      if (test.op == Op::kContain) return text.find(wanted) != std::string_view::npos;
      return fnmatch(wanted.c_str(), std::string(text).c_str(), FNM_CASEFOLD) == 0;
    });
  }

  const std::vector<Node>& nodes_;
  size_t rows_;
  std::vector<State> states_;
};

}  // namespace

std::vector<int8_t> Column::as_truths(size_t rows) const {
  if (!truths.empty()) return truths;
  const auto truth_of = [](double value) -> int8_t {
    return std::isnan(value) ? kCannotTell : value != 0 ? 1 : 0;
  };
  std::vector<int8_t> all(rows, truth_of(uniform));
  for (size_t row = 0; row < rows && !is_uniform(); ++row) all[row] = truth_of((*this)[row]);
  return all;
}

Column Expression::evaluate(size_t rows,
                            const std::function<const Column&(const std::string&)>& lookup) const {
  return Evaluation(nodes_, rows, lookup).result();
}

}  // namespace opgauge
