#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/expression.h"
#include "base/text.h"

namespace opgauge {
namespace {

using Op = Expression::Op;
using Node = Expression::Node;

constexpr size_t kLongestSource = 10'000;
constexpr int kDeepest = 64;
constexpr size_t kAny = kLongestSource;

struct Function {
  std::string_view name;
  Op op;
  size_t fewest;
  size_t most;
};

constexpr std::array kFunctions{
    Function{"abs", Op::kAbs, 1, 1},
    Function{"ceil", Op::kCeil, 1, 1},
    Function{"floor", Op::kFloor, 1, 1},
    Function{"round", Op::kRound, 1, 2},
    Function{"int", Op::kTruncate, 1, 1},
    Function{"log2", Op::kLog2, 1, 1},
    Function{"pow", Op::kPower, 2, 2},
    Function{"min", Op::kMin, 2, kAny},
    Function{"max", Op::kMax, 2, kAny},
    Function{"first", Op::kFirst, 2, kAny},
    Function{"largest", Op::kLargest, 2, kAny},
    Function{"known", Op::kKnown, 1, 1},
    Function{"if", Op::kIf, 3, 3},
    Function{"like", Op::kLike, 2, kAny},
    Function{"sum", Op::kSum, 1, 1},
};

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '$';
}

// NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and `Nested` bounds the depth.
class Parser {
 public:
  Parser(std::string_view source, Expression::Logic logic)
      : source_(source), rest_(source), is_python_(logic == Expression::Logic::kPython) {}

  std::vector<Node> parse() {
    conditional();
    if (!at_end()) fail("expected an operator");
    return std::move(nodes_);
  }

 private:
  class Nested {
   public:
    explicit Nested(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > 2 * kDeepest) parser.fail(fmt::format("nested deeper than {}", kDeepest));
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    int& depth_;
  };

  [[noreturn]] void fail(std::string_view cause) {
    constexpr size_t kShown = 80;
    const std::string place =
        at_end() ? "at the end" : fmt::format("at character {}", source_.size() - rest_.size() + 1);
    throw InputError(fmt::format("{} {} of '{}{}'", cause, place, source_.substr(0, kShown),
                                 source_.size() > kShown ? "…" : ""));
  }

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    return rest_.empty();
  }

  bool sees(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    return !is_in_name(token.back()) || rest_.size() == token.size() ||
           !is_in_name(rest_[token.size()]);
  }

  bool take(std::string_view token) {
    if (!sees(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("expected '{}'", token));
  }

  size_t add(Op op, std::vector<size_t> operands, double number = 0, std::string text = {}) {
    nodes_.push_back({op, std::move(operands), number, std::move(text)});
    return nodes_.size() - 1;
  }

  size_t constant(double value) { return add(Op::kNumber, {}, value); }

  size_t conditional() {
    const size_t yes = disjunction();
    if (!take("if")) return yes;
    const Nested nested(*this);
    const size_t test = disjunction();
    expect("else");
    return add(Op::kIf, {test, yes, conditional()});
  }

  size_t disjunction() {
    size_t left = conjunction();
    while (take("||") || take("or")) {
      const size_t right = conjunction();
      left = is_python_ ? add(Op::kIf, {left, left, right}) : add(Op::kOr, {left, right});
    }
    return left;
  }

  size_t both(size_t left, size_t right) {
    return is_python_ ? add(Op::kIf, {left, right, left}) : add(Op::kAnd, {left, right});
  }

  size_t conjunction() {
    size_t left = negation();
    while (take("&&") || take("and")) left = both(left, negation());
    return left;
  }

  size_t negation() {
    const Nested nested(*this);
    return take("!") || take("not") ? add(Op::kNot, {negation()}) : comparisons();
  }

  /// As in Python, `a < b < c` means `a < b and b < c`.
  size_t comparisons() {
    size_t last = bits();
    std::optional<size_t> all;
    while (const auto one = comparison(last)) all = all ? both(*all, *one) : *one;
    return all.value_or(last);
  }

  std::optional<size_t> comparison(size_t& last) {
    const size_t left = last;
    if (take("in")) return membership(left);
    if (take("not")) {
      expect("in");
      return add(Op::kNot, {membership(left)});
    }
    for (const std::string_view token : {"==", "!=", "<=", ">=", "<", ">", "contain"}) {
      if (!take(token)) continue;
      last = bits();
      if (token == "contain") return add(Op::kContain, {left, last});
      if (token == "==") return add(Op::kEqual, {left, last});
      if (token == "!=") return add(Op::kNot, {add(Op::kEqual, {left, last})});
      const Op op = token.size() == 2 ? Op::kLessOrEqual : Op::kLess;
      return token[0] == '<' ? add(op, {left, last}) : add(op, {last, left});
    }
    return std::nullopt;
  }

  size_t within_range(size_t value) {
    expect("(");
    std::vector<size_t> bounds = list_until(")");
    if (bounds.empty() || bounds.size() > 3) fail("range() takes 1 to 3 values,");
    if (bounds.size() == 1) bounds.insert(bounds.begin(), constant(0));
    if (bounds.size() == 2) bounds.push_back(constant(1));
    const auto steps_to = [&](size_t end) {
      return add(Op::kDivide, {add(Op::kSubtract, {end, bounds[0]}), bounds[2]});
    };
    const size_t steps = steps_to(value);
    const size_t is_whole = add(Op::kEqual, {steps, add(Op::kFloor, {steps})});
    return both(both(is_whole, add(Op::kLessOrEqual, {constant(0), steps})),
                add(Op::kLess, {steps, steps_to(bounds[1])}));
  }

  size_t membership(size_t value) {
    if (take("range")) return within_range(value);
    const std::string_view closing = take("(") ? ")" : take("{") ? "}" : "]";
    if (closing == "]") expect("[");
    size_t any = constant(0);
    for (const size_t item : list_until(closing)) {
      any = add(Op::kOr, {any, add(Op::kEqual, {value, item})});
    }
    return any;
  }

  std::vector<size_t> list_until(std::string_view closing) {
    std::vector<size_t> items;
    while (!sees(closing)) {
      items.push_back(conditional());
      if (!take(",")) break;
    }
    expect(closing);
    return items;
  }

  size_t bits() {
    size_t left = differing_bits();
    while (!sees("||") && take("|")) left = add(Op::kBitOr, {left, differing_bits()});
    return left;
  }

  size_t differing_bits() {
    size_t left = common_bits();
    while (take("^")) left = add(Op::kBitXor, {left, common_bits()});
    return left;
  }

  size_t common_bits() {
    size_t left = shifts();
    while (!sees("&&") && take("&")) left = add(Op::kBitAnd, {left, shifts()});
    return left;
  }

  size_t shifts() {
    size_t left = terms();
    while (sees("<<") || sees(">>")) {
      const Op op = rest_[0] == '<' ? Op::kMultiply : Op::kFloorDivide;
      rest_.remove_prefix(2);
      left = add(op, {left, add(Op::kPower, {constant(2), terms()})});
    }
    return left;
  }

  size_t terms() {
    size_t left = factors();
    while (sees("+") || sees("-")) {
      const Op op = rest_[0] == '+' ? Op::kAdd : Op::kSubtract;
      rest_.remove_prefix(1);
      left = add(op, {left, factors()});
    }
    return left;
  }

  std::optional<Op> multiplication() {
    if (take("*")) return Op::kMultiply;
    if (take("//")) return Op::kFloorDivide;
    if (take("/")) return Op::kDivide;
    if (take("%")) return Op::kModulo;
    return std::nullopt;
  }

  size_t factors() {
    size_t left = signed_power();
    while (const auto op = multiplication()) left = add(*op, {left, signed_power()});
    return left;
  }

  size_t signed_power() {
    const Nested nested(*this);
    if (take("-")) return add(Op::kSubtract, {constant(0), signed_power()});
    if (take("+")) return add(Op::kAdd, {constant(0), signed_power()});
    const size_t base = atom();
    return take("**") ? add(Op::kPower, {base, signed_power()}) : base;
  }

  size_t atom() {
    if (take("(")) {
      const size_t inner = conditional();
      expect(")");
      return inner;
    }
    if (sees("\"") || sees("'")) return literal();
    if (take("true") || take("True")) return constant(1);
    if (take("false") || take("False")) return constant(0);
    if (take("unknown")) return constant(kUnknown);
    if (at_end() || !is_in_name(rest_[0])) fail("expected a value");
    if (std::isdigit(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '.') return number();
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_in_name));
    rest_.remove_prefix(name.size());
    return take("(") ? call(name) : add(Op::kName, {}, 0, name);
  }

  size_t number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) fail("expected a number");
    rest_ = {end, rest_.end()};
    return constant(value);
  }

  size_t literal() {
    const char quote = rest_[0];
    std::string text;
    for (size_t i = 1; i < rest_.size(); ++i) {
      if (rest_[i] == quote) {
        rest_.remove_prefix(i + 1);
        return add(Op::kText, {}, 0, text);
      }
      if (rest_[i] == '\\' && i + 1 < rest_.size()) ++i;
      text += rest_[i];
    }
    fail("a quote is never closed");
  }

  size_t call(const std::string& name) {
    const std::string bare = name.starts_with("math.") ? name.substr(name.find('.') + 1) : name;
    const Function& function = kFunctions[position_of("function", bare, names_of(kFunctions))];
    std::vector<size_t> arguments = list_until(")");
    if (arguments.size() < function.fewest || arguments.size() > function.most) {
      fail(fmt::format("{}() takes {}{} values, not {},", name,
                       function.most == kAny             ? "at least "
                       : function.most > function.fewest ? "at most "
                                                         : "",
                       function.most == kAny ? function.fewest : function.most, arguments.size()));
    }
    if (function.op == Op::kRound && arguments.size() == 1) arguments.push_back(constant(0));
    if (function.most != kAny || function.op == Op::kLike) {
      return add(function.op, std::move(arguments));
    }
    size_t result = arguments[0];
    for (size_t i = 1; i < arguments.size(); ++i) result = add(function.op, {result, arguments[i]});
    return result;
  }

  std::string_view source_;
  std::string_view rest_;
  bool is_python_;
  std::vector<Node> nodes_;
  int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

/// Whether the node tests a named text against texts in quotes.
bool is_text_test(const Node& node, const std::vector<Node>& nodes,
                  const std::function<bool(const std::string&)>& is_text) {
  if (node.operands.empty()) return false;
  const Node& subject = nodes[node.operands[0]];
  const auto quoted = std::ranges::count(node.operands, Op::kText,
                                         [&](size_t operand) { return nodes[operand].op; });
  const bool is_test = node.op == Op::kEqual || node.op == Op::kContain || node.op == Op::kLike ||
                       node.op == Op::kKnown;
  return is_test && subject.op == Op::kName && is_text(subject.text) &&
         quoted + 1 == std::ssize(node.operands);
}

}  // namespace

Expression::Expression(std::string_view source, Logic logic) : source_(trim(source)) {
  if (source_.size() > kLongestSource) {
    throw InputError(fmt::format("an expression is longer than {} characters", kLongestSource));
  }
  nodes_ = Parser(source_, logic).parse();
  for (Node& node : nodes_) {
    if (node.op == Op::kEqual && nodes_[node.operands[0]].op == Op::kText) {
      std::swap(node.operands[0], node.operands[1]);
    }
  }
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> names;
  for (const Node& node : nodes_) {
    if (node.op == Op::kName && std::ranges::count(names, node.text) == 0) {
      names.push_back(node.text);
    }
  }
  return names;
}

void Expression::check_types(const std::function<bool(const std::string&)>& is_text) const {
  const auto require_number = [&](const Node& node) {
    if (node.op == Op::kText) {
      throw InputError(fmt::format("found the text '{}' where a number belongs", node.text));
    }
    if (node.op == Op::kName && is_text(node.text)) {
      throw InputError(fmt::format(
          "{} is text: test it against a text in quotes, with ==, !=, in, contain or like()",
          node.text));
    }
  };
  for (const Node& node : nodes_) {
    if (is_text_test(node, nodes_, is_text)) continue;
    if (node.op == Op::kContain || node.op == Op::kLike) {
      throw InputError("contain and like() take a field that is text, then texts in quotes");
    }
    for (const size_t operand : node.operands) require_number(nodes_[operand]);
  }
  require_number(nodes_.back());
}

std::string Expression::quoted(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

}  // namespace opgauge
