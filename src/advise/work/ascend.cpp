#include <algorithm>
#include <map>
#include <utility>

#include "advise/kinds.h"
#include "advise/work/translation.h"
#include "base/text.h"

// msprof records an operator's tensors, and none of its attributes.

namespace opgauge {
namespace {

using Call = const RecordedCall&;

MaybeTranslation matmul(Call call) {
  const Operands& given = call.operands;
  Cost sizes = cost_of(call.name, given);
  if (!(sizes.k > 0) || given.input(0).type != given.input(1).type) return std::nullopt;
  const auto [a_rows, a_columns] = given.input(0).sides();
  const auto [b_rows, b_columns] = given.input(1).sides();
  if (b_rows * b_columns != sizes.k * sizes.n) return std::nullopt;
  const bool transposes_a = a_rows != sizes.m;
  const bool shares_b = given.input(1).elements() == sizes.k * sizes.n;
  if (shares_b && !transposes_a) sizes.m *= std::exchange(sizes.batch, 1);
  MaybeTranslation found =
      as_matmul(sizes, transposes_a, b_rows != sizes.k, given.input(2).elements() == sizes.n);
  if (found && (a_rows == a_columns || b_rows == b_columns))
    found->assumption = "a square matrix is taken as not transposed";
  return found;
}

MaybeTranslation attention(Call call, const std::string& plain, Pass pass) {
  const auto sizes = ascend_attention_sizes(plain, call.operands);
  MaybeTranslation found =
      sizes ? as_attention(*sizes, call.operands.input(0), pass) : std::nullopt;
  if (found && sizes->is_causal)
    found->assumption = "a mask of 2048x2048 is taken as the causal one";
  return found;
}

/// The weight is the last input that has a shape, or for a layer norm the last but one.
MaybeTranslation norm(Call call, const char* op, Pass pass) {
  const std::vector<Operand>& inputs = call.operands.inputs;
  const auto weight = std::ranges::find_if(inputs.rbegin(), inputs.rend(), is_usual_float);
  if (weight == inputs.rend()) return std::nullopt;
  return as_rows(op, inputs[0], weight->sizes.size(), pass);
}

/// Forward, one input holds both halves. Backward, the gradient comes first.
MaybeTranslation swiglu(Call call, Pass pass) {
  const std::vector<Operand>& half =
      pass == Pass::kForward ? call.operands.outputs : call.operands.inputs;
  return half.empty() ? std::nullopt : as_rows("swiglu", half[0], 1, pass);
}

MaybeTranslation builtin(Call call, const std::string& plain) {
  const bool is_backward = plain.ends_with("grad");
  const Pass pass = is_backward ? Pass::kBackward : Pass::kForward;
  const std::string stem = plain.substr(0, plain.size() - (is_backward ? 4 : 0));
  const Operand& first = call.operands.input(0);
  if (plain == "matmul" || plain == "batchmatmul" || plain == "gemm") return matmul(call);
  if (plain == "add") return as_add(first, call.operands.input(1));
  if (stem == "flashattentionscore") return attention(call, plain, pass);
  if (stem == "rmsnorm") return norm(call, "rmsnorm", pass);
  if (stem == "layernorm") return norm(call, "layernorm", pass);
  if (stem == "swiglu") return swiglu(call, pass);
  if (stem == "gelu") return as_rows("gelu", first, 1, pass);
  MaybeTranslation found = stem == "softmax" ? as_rows("softmax", first, 1, pass) : std::nullopt;
  if (found) found->assumption = "a softmax is taken to run along the last axis";
  return found;
}

}  // namespace

MaybeTranslation ascend_counterpart(const RecordedCall& call) {
  static const std::map<std::string, std::string_view> kElementwise{
      {"add", "aten::add"},     {"sub", "aten::sub"},    {"mul", "aten::mul"},
      {"realdiv", "aten::div"}, {"neg", "aten::neg"},    {"exp", "aten::exp"},
      {"cos", "aten::cos"},     {"sin", "aten::sin"},    {"tanh", "aten::tanh"},
      {"relu", "aten::relu"},   {"swish", "aten::silu"}, {"sigmoid", "aten::sigmoid"},
      {"sqrt", "aten::sqrt"},   {"rsqrt", "aten::rsqrt"}};
  const std::string plain = plain_name(call.name);
  if (MaybeTranslation found = builtin(call, plain)) return found;
  if ((plain == "cast" || plain == "tensormove") && !call.operands.outputs.empty()) {
    Operands copy = call.operands;
    copy.inputs = {call.operands.outputs[0], call.operands.input(0)};
    return aten_replay({"aten::copy_", "", copy}, "");
  }
  const auto same = kElementwise.find(plain);
  if (same == kElementwise.end()) return std::nullopt;
  return aten_replay({same->second, "", call.operands}, "");
}

}  // namespace opgauge
