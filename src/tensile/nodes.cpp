#include "tensile/nodes.h"

#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"

namespace opgauge::tensile {
namespace {

using Kind = YamlNode::Kind;

template <typename Read>
auto read_scalar(const YamlNode& node, const Read& read) {
  const std::string& text = text_of(node);
  try {
    return read(text);
  } catch (const InputError& error) {
    refuse_node(node, error.what());
  }
}

}  // namespace

int64_t read_whole_number(std::string text, int64_t least, int64_t most) {
  std::erase(text, '_');
  // 4.000 may be four thousand.
  const bool is_ambiguous = text.ends_with(".000");
  const auto number = parse_number(text);
  if (number && !is_ambiguous && std::abs(*number) < 0x1p53 && *number == std::floor(*number)) {
    text = std::to_string(static_cast<int64_t>(*number));
  }
  return read_integer(text, least, most);
}

int64_t integer_of(const YamlNode& node, int64_t least, int64_t most) {
  return read_scalar(node,
                     [&](const std::string& text) { return read_whole_number(text, least, most); });
}

double number_of(const YamlNode& node, double least, double most) {
  return read_scalar(node, [&](const std::string& text) { return read_number(text, least, most); });
}

bool flag_of(const YamlNode& node) { return read_scalar(node, read_flag); }

std::vector<int> integers_of(const YamlNode& node, size_t count, int most, std::string_view form) {
  if (node.kind != Kind::kList || node.children.size() != count) {
    refuse_node(node, fmt::format("expected {} numbers, {}", count, form));
  }
  std::vector<int> numbers;
  numbers.reserve(count);
  for (const YamlNode& item : node.children) {
    numbers.push_back(static_cast<int>(integer_of(item, 1, most)));
  }
  return numbers;
}

GemmSize size_of(const YamlNode& node) {
  if (node.kind != Kind::kList || node.children.size() < 4) {
    refuse_node(node, "expected a size of 4 numbers, [M, N, batch, K]");
  }
  const auto at = [&](size_t i) { return integer_of(node.children[i], 1, kLargestDimension); };
  return {at(0), at(1), at(2), at(3)};
}

}  // namespace opgauge::tensile
