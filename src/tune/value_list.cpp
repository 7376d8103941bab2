#include "tune/value_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/expression.h"
#include "base/text.h"
#include "base/wording.h"
#include "tune/axes.h"

namespace opgauge::tune {
namespace {

using Values = std::vector<std::string>;
using Pieces = std::vector<std::string_view>;

constexpr int kDeepest = 16;

/// At each `separator` that is outside brackets and quotes.
Pieces cut(std::string_view text, std::string_view separator) {
  Pieces pieces;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      i += c == '\\' ? 1 : 0;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == '[' || c == ')' || c == ']') {
      depth += c == '(' || c == '[' ? 1 : -1;
    } else if (depth == 0 && i >= start && text.substr(i).starts_with(separator)) {
      pieces.push_back(trim(text.substr(start, i - start)));
      start = i + separator.size();
    }
  }
  pieces.push_back(trim(text.substr(start)));
  return pieces;
}

std::optional<std::string_view> inside(std::string_view text, std::string_view opening) {
  if (!text.starts_with(opening) || !text.ends_with(opening.back() == '(' ? ')' : ']')) {
    return std::nullopt;
  }
  return trim(text.substr(opening.size(), text.size() - opening.size() - 1));
}

std::string text_of(double number, std::string_view source) {
  if (std::isnan(number)) throw InputError(fmt::format("'{}' has no value", source));
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p53;
  return is_whole ? std::to_string(static_cast<int64_t>(number)) : fmt::format("{}", number);
}

/// With `name` standing for each of the numbers in turn.
Column evaluate(std::string_view source, std::string_view name,
                const std::vector<double>& numbers) {
  const Expression expression(source, Expression::Logic::kPython);
  for (const std::string& used : expression.names()) {
    if (used != name) throw InputError(fmt::format("unknown name '{}'; text needs quotes", used));
  }
  expression.check_types([](const std::string&) { return false; });
  const Column column{.numbers = numbers};
  return expression.evaluate(numbers.size(),
                             [&](const std::string&) -> const Column& { return column; });
}

std::string item_of(std::string_view text) {
  if (text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0]) {
    return canonical_value(text.substr(1, text.size() - 2));
  }
  std::string literal = canonical_value(text);
  if (number_of(literal) || literal == "None") return literal;
  return text_of(evaluate(text, "", {0})[0], text);
}

void require_room(double count) {
  if (count > kMostChoices) throw InputError(fmt::format("has more than {} values", kMostChoices));
}

Values range_of(std::string_view arguments) {
  std::vector<int64_t> bounds;
  for (const std::string_view piece : cut(arguments, ",")) {
    const auto bound = parse_integer(item_of(piece));
    if (!bound || std::abs(static_cast<double>(*bound)) > 0x1p53) {
      throw InputError(fmt::format("range() takes whole numbers, not '{}'", piece));
    }
    bounds.push_back(*bound);
  }
  if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
  if (bounds.size() == 2) bounds.push_back(1);
  if (bounds.size() > 3 || bounds[2] == 0) {
    throw InputError("range() takes a start, a stop and a step that is not 0");
  }
  const double count =
      std::ceil(static_cast<double>(bounds[1] - bounds[0]) / static_cast<double>(bounds[2]));
  require_room(count);
  Values values;
  for (int64_t i = 0; static_cast<double>(i) < count; ++i) {
    values.push_back(std::to_string(bounds[0] + i * bounds[2]));
  }
  return values;
}

// NOLINTBEGIN(misc-no-recursion): lists nest, and `depth` bounds it.
Values list_of(std::string_view text, int depth);

Values comprehension_of(const Pieces& clauses, int depth) {
  const Pieces tests = cut(clauses[1], " if ");
  const Pieces loop = cut(tests[0], " in ");
  if (clauses.size() > 2 || loop.size() != 2) {
    throw InputError("a comprehension has the form [EXPRESSION for NAME in LIST if TEST]");
  }
  std::vector<double> numbers;
  for (const std::string& value : list_of(loop[1], depth + 1)) {
    const auto number = number_of(value);
    if (!number) throw InputError(fmt::format("a comprehension needs numbers, not '{}'", value));
    numbers.push_back(*number);
  }
  for (size_t i = 1; i < tests.size(); ++i) {
    const Column passes = evaluate(tests[i], loop[0], numbers);
    std::erase_if(numbers, [&](const double& number) {
      return text_of(passes[&number - numbers.data()], tests[i]) == "0";
    });
  }
  const Column results = evaluate(clauses[0], loop[0], numbers);
  Values values;
  values.reserve(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) values.push_back(text_of(results[i], clauses[0]));
  return values;
}

Values term_of(std::string_view text, int depth) {
  if (const auto arguments = inside(text, "range(")) return range_of(*arguments);
  const auto wrapped = inside(text, "list(");
  if (wrapped && cut(*wrapped, " for ").size() == 1) return list_of(*wrapped, depth + 1);
  const auto body = wrapped ? wrapped : inside(text, text.starts_with('(') ? "(" : "[");
  if (!body) {
    throw InputError(
        fmt::format("expected a list such as [1, 2] or range(1, 9), not '{}'", clipped(text, 80)));
  }
  if (const Pieces clauses = cut(*body, " for "); clauses.size() > 1) {
    return comprehension_of(clauses, depth);
  }
  Pieces items = cut(*body, ",");
  if (items.back().empty()) items.pop_back();
  require_room(static_cast<double>(items.size()));
  Values values(items.size());
  std::ranges::transform(items, values.begin(), item_of);
  return values;
}

Values list_of(std::string_view text, int depth) {
  if (depth > kDeepest) throw InputError(fmt::format("is nested deeper than {}", kDeepest));
  Values values;
  for (const std::string_view term : cut(text, "+")) {
    std::ranges::move(term_of(term, depth), std::back_inserter(values));
    require_room(static_cast<double>(values.size()));
  }
  return values;
}
// NOLINTEND(misc-no-recursion)

}  // namespace

bool is_value_list(std::string_view text) {
  return text.find_first_of("[(") != std::string_view::npos;
}

Values read_value_list(std::string_view text) {
  std::string line(text);
  std::ranges::replace(line, '\n', ' ');
  return list_of(line, 0);
}

}  // namespace opgauge::tune
