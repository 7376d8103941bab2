#include "advise/work/translation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"

namespace opgauge {
namespace {

bool is_usual_type(std::string_view type) {
  return type == "float32" || type == "float16" || type == "bfloat16";
}

bool are_sizes(std::initializer_list<double> numbers) {
  return std::ranges::all_of(numbers,
                             [](double one) { return one >= 1 && one == std::floor(one); });
}

std::string exact_type(const Operand& tensor) {
  if (tensor.type != "float8") return tensor.type;
  const std::string spelling = lowercase(tensor.spelling);
  return spelling.ends_with("e5m2")     ? "float8_e5m2"
         : spelling.ends_with("e4m3fn") ? "float8_e4m3"
                                        : "";
}

/// ":axes=0,2,1,3", outermost in memory first; nothing for the usual order.
std::string order_text(const Operand& tensor) {
  std::vector<std::pair<double, size_t>> moving;
  for (size_t axis = 0; axis < tensor.strides.size(); ++axis) {
    if (tensor.sizes[axis] > 1 && tensor.strides[axis] > 0)
      moving.emplace_back(-tensor.strides[axis], axis);
  }
  if (std::ranges::is_sorted(moving)) return "";
  std::vector<size_t> order(tensor.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::pair<double, size_t>> sorted = moving;
  std::ranges::sort(sorted);
  for (size_t i = 0; i < moving.size(); ++i) order[moving[i].second] = sorted[i].second;
  return ":axes=" + join(numerals_of(order), ",");
}

/// Nothing if it cannot be spelt.
std::optional<std::string> argument_text(const Operand& operand, std::string_view value,
                                         const std::string& usual_type) {
  if (!operand.members.empty()) {
    std::vector<std::string> members;
    for (const std::vector<double>& sizes : operand.members) {
      if (sizes.empty()) return std::nullopt;
      // A cache that is still empty adds nothing to a concatenation.
      if (std::ranges::count(sizes, 0) == 0)
        members.push_back(sizes_text(sizes) + ":" + usual_type);
    }
    return "(" + join(members, "|") + ")";
  }
  const std::string type = exact_type(operand);
  if (operand.sizes.empty() && !type.empty()) return "scalar:" + type;
  if (operand.sizes.empty()) {
    std::string text(value);
    std::erase(text, ' ');
    return text;
  }
  if (type.empty() || operand.elements() == 0) return std::nullopt;
  return sizes_text(operand.sizes) + ":" + type + order_text(operand);
}

}  // namespace

bool is_usual_float(const Operand& tensor) {
  return is_usual_type(tensor.type) && tensor.elements() > 0;
}

MaybeTranslation as_matmul(const Cost& sizes, bool transposes_a, bool transposes_b, bool has_bias) {
  if (!is_usual_type(sizes.type) || !are_sizes({sizes.m, sizes.n, sizes.k, sizes.batch}))
    return std::nullopt;
  return Translation{"matmul",
                     fmt::format("m={:.0f},n={:.0f},k={:.0f},batch={:.0f},trans={}{},bias={:d}",
                                 sizes.m, sizes.n, sizes.k, sizes.batch, transposes_a ? 'T' : 'N',
                                 transposes_b ? 'T' : 'N', has_bias),
                     sizes.type};
}

MaybeTranslation as_attention(const AttentionSizes& sizes, const Operand& query, Pass pass) {
  const auto& [batch, heads, seq, dim, kv_heads, kv_seq, is_causal] = sizes;
  if (!is_usual_float(query) ||
      !are_sizes({batch, heads, seq, dim, kv_heads, kv_seq, heads / kv_heads}) ||
      (is_causal && seq != kv_seq)) {
    return std::nullopt;
  }
  return Translation{"attention",
                     fmt::format("{},kv_heads={:.0f},kv_seq={:.0f},causal={:d}",
                                 sizes_text({batch, heads, seq, dim}), kv_heads, kv_seq, is_causal),
                     query.type, pass};
}

MaybeTranslation as_add(const Operand& a, const Operand& b) {
  if (!is_usual_float(a) || !is_usual_float(b) || a.type != b.type) return std::nullopt;
  return Translation{"add", sizes_text(a.sizes) + "+" + sizes_text(b.sizes), a.type};
}

MaybeTranslation as_rows(std::string op, const Operand& tensor, size_t axes, Pass pass,
                         std::string_view keys) {
  if (!is_usual_float(tensor) || axes == 0 || axes > tensor.sizes.size()) return std::nullopt;
  std::vector<double> sizes = tensor.sizes;
  for (; axes > 1; --axes) {
    sizes[sizes.size() - 2] *= sizes.back();
    sizes.pop_back();
  }
  return Translation{std::move(op), sizes_text(sizes).append(keys), tensor.type, pass};
}

MaybeTranslation aten_replay(const RecordedCall& call, const std::string& usual_type) {
  const std::vector<Operand>& inputs = call.operands.inputs;
  Translation replay{std::string(call.name)};
  std::vector<std::string> texts;
  for (size_t i = 0; i < inputs.size(); ++i) {
    auto text = argument_text(inputs[i], call.operands.argument(i), usual_type);
    if (!text) return std::nullopt;
    texts.push_back(std::move(*text));
    if (!inputs[i].members.empty())
      replay.assumption = "a list of tensors is taken to have the profile's commonest type";
  }
  if (texts.empty()) return std::nullopt;
  replay.shape = join(texts, ";");
  return replay;
}

}  // namespace opgauge
