#include "app/sweep.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "tensor/shape.h"

namespace opgauge {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Takes the number that `text` starts with.
int64_t take_number(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  const auto value = parse_integer(digits);
  if (!value || *value > kMostElements) {
    throw InputError(
        "a range is FIRST..LAST, FIRST..LAST+STEP or FIRST..LAST*FACTOR, in whole numbers");
  }
  text.remove_prefix(digits.size());
  return *value;
}

/// Takes the range that `text` starts with. It stops one value past `most`.
std::vector<int64_t> take_range(std::string_view& text, size_t most) {
  const int64_t first = take_number(text);
  text.remove_prefix(2);
  const int64_t last = take_number(text);
  const bool multiplies = text.starts_with('*');
  int64_t step = 1;
  if (multiplies || text.starts_with('+')) {
    text.remove_prefix(1);
    step = take_number(text);
  }
  if (last < first) throw InputError(fmt::format("the range {}..{} runs backwards", first, last));
  if (multiplies ? step < 2 || first == 0 : step == 0) {
    throw InputError(
        fmt::format("the range from {} never grows by {}{}", first, multiplies ? '*' : '+', step));
  }
  std::vector<int64_t> values{first};
  while (values.size() <= most && values.back() <= (multiplies ? last / step : last - step)) {
    values.push_back(multiplies ? values.back() * step : values.back() + step);
  }
  return values;
}

std::vector<std::string> expand(std::string_view rest) {
  std::vector<std::string> shapes(1);
  for (size_t dots = 0; (dots = rest.find("..")) != std::string_view::npos;) {
    const std::string_view before =
        rest.substr(0, rest.substr(0, dots).find_last_not_of(kDigits) + 1);
    rest.remove_prefix(before.size());
    const std::vector<int64_t> values = take_range(rest, kMostCases);
    if (shapes.size() * values.size() > kMostCases) {
      throw InputError(fmt::format("it makes more than {} cases", kMostCases));
    }
    std::vector<std::string> longer;
    for (const std::string& start : shapes) {
      for (const int64_t value : values)
        longer.push_back(fmt::format("{}{}{}", start, before, value));
    }
    shapes = std::move(longer);
  }
  for (std::string& shape : shapes) shape += rest;
  return shapes;
}

}  // namespace

std::vector<std::string> expand_sweeps(const std::string& shape) {
  constexpr size_t kLongest = 4096;
  if (shape.size() > kLongest) {
    throw InputError(
        fmt::format("a shape has at most {} characters, not {}", kLongest, shape.size()));
  }
  try {
    return expand(shape);
  } catch (const InputError& error) {
    throw InputError(fmt::format("shape '{}': {}", shape, error.what()));
  }
}

}  // namespace opgauge
