#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "advise/work/translation.h"

// The positions of the arguments are those of ATen's schemas.

namespace opgauge {
namespace {

using Call = const RecordedCall&;
using Translator = std::function<MaybeTranslation(Call)>;

constexpr size_t kNever = SIZE_MAX;

bool is_true(Call call, size_t index) { return call.operands.argument(index) == "True"; }

bool lies_transposed(const Operand& matrix) {
  const std::vector<double>& strides = matrix.strides;
  return strides.size() >= 2 && matrix.size_from_end(1) > 1 && matrix.size_from_end(2) > 1 &&
         strides[strides.size() - 2] < strides.back();
}

Translator product(size_t first, size_t addend) {
  return [=](Call call) -> MaybeTranslation {
    const Operand& a = call.operands.input(first);
    const Operand& b = call.operands.input(first + 1);
    Cost sizes = cost_of(call.name, call.operands);
    if (a.type != b.type || b.sizes.size() < 2) return std::nullopt;
    if (b.sizes.size() == 2) sizes.m *= std::exchange(sizes.batch, 1);  // All items share it.
    const bool is_linear = call.name == "aten::linear";
    const bool is_guess = b.strides.empty();
    const bool transposes_b =
        is_guess ? is_linear || call.parent == "aten::linear" : lies_transposed(b) != is_linear;
    const Operand& bias = call.operands.input(addend);
    MaybeTranslation found =
        as_matmul(sizes, lies_transposed(a), transposes_b,
                  bias.elements() == sizes.n && bias.size_from_end(1) == sizes.n);
    if (found && is_guess)
      found->assumption =
          "with no strides recorded, only a linear layer's weights are taken as transposed";
    return found;
  };
}

/// "3x3", for the two axes of an image. One of a sequence is an image of one row.
std::string pair_text(std::vector<double> values, bool is_sequence, double neutral) {
  if (values.size() == 1) values.insert(values.begin(), is_sequence ? neutral : values[0]);
  return sizes_text(values);
}

std::string image_text(const Operand& image) {
  const std::vector<double>& sizes = image.sizes;
  const bool has_channels_last = !image.strides.empty() && image.strides[1] == 1 && sizes[1] > 1 &&
                                 image.elements() > sizes[0] * sizes[1];
  return fmt::format("n={:.0f},c={:.0f},h={:.0f},w={:.0f},layout={}", sizes[0], sizes[1],
                     sizes.size() == 4 ? sizes[2] : 1, sizes.back(),
                     has_channels_last ? "nhwc" : "nchw");
}

MaybeTranslation convolution(Call call) {
  const Operands& given = call.operands;
  const Operand& image = given.input(0);
  const Operand& weight = given.input(1);
  const size_t rank = image.sizes.size();
  const std::vector<double> groups = given.numbers(8);
  if (!is_usual_float(image) || rank < 3 || rank > 4 || weight.sizes.size() != rank ||
      is_true(call, 6) || groups.empty()) {
    return std::nullopt;
  }
  const auto both = [&](size_t index, double neutral) {
    return pair_text(given.numbers(index), rank == 3, neutral);
  };
  return Translation{
      "conv2d",
      fmt::format("{},k={:.0f},window={},stride={},pad={},dilation={},groups={:.0f},bias={:d}",
                  image_text(image), weight.sizes[0],
                  pair_text({weight.sizes.begin() + 2, weight.sizes.end()}, rank == 3, 1),
                  both(3, 1), both(4, 0), both(5, 1), groups[0], given.input(2).elements() > 0),
      image.type};
}

MaybeTranslation pooling(Call call) {
  const Operands& given = call.operands;
  const Operand& image = given.input(0);
  const bool is_average = call.name == "aten::avg_pool2d";
  const bool has_index = call.name.ends_with("indices");
  // The plain operator calls the one with indices, and throws them away.
  if (!is_usual_float(image) || image.sizes.size() != 4 || given.numbers(1).empty() ||
      (has_index && call.parent == "aten::max_pool2d") ||
      (is_average && !given.argument(6).empty())) {
    return std::nullopt;
  }
  const auto both = [&](size_t index) { return pair_text(given.numbers(index), false, 0); };
  const std::string own =
      is_average ? fmt::format("reduce=avg,count_include_pad={:d}", is_true(call, 5))
                 : fmt::format("reduce=max,dilation={},index={:d}", both(4), has_index);
  return Translation{"pool2d",
                     fmt::format("{},window={},stride={},pad={},ceil_mode={:d},{}",
                                 image_text(image), both(1), both(given.numbers(2).empty() ? 1 : 2),
                                 both(3), is_true(call, is_average ? 4 : 5), own),
                     image.type};
}

MaybeTranslation add(Call call) {
  const std::vector<double> alpha = call.operands.numbers(2);
  if (!alpha.empty() && alpha[0] != 1) return std::nullopt;
  return as_add(call.operands.input(0), call.operands.input(1));
}

/// A backward operator has the gradient first. Heads come before positions, except in the
/// operators that `_scaled_dot_product_…` call.
Translator attention(Pass pass, size_t causal, size_t mask, size_t head_axis = 1) {
  return [=](Call call) -> MaybeTranslation {
    const size_t first = pass == Pass::kForward ? 0 : 1;
    const Operand& query = call.operands.input(first);
    const std::vector<double>& q = query.sizes;
    const std::vector<double>& k = call.operands.input(first + 1).sizes;
    if (q.size() != 4 || k.size() != 4 || call.operands.input(first + 2).sizes != k ||
        call.operands.input(mask).elements() > 0) {
      return std::nullopt;
    }
    const size_t seq_axis = 3 - head_axis;
    MaybeTranslation found = as_attention(
        {q[0], q[head_axis], q[seq_axis], q[3], k[head_axis], k[seq_axis], is_true(call, causal)},
        query, pass);
    if (found && call.operands.argument(causal).empty())
      found->assumption = "with no flags recorded, attention is taken as not causal";
    return found;
  };
}

Translator norm(const char* op, Pass pass, size_t weight, size_t epsilon) {
  return [=](Call call) {
    const std::vector<double> eps = call.operands.numbers(epsilon);
    return as_rows(op, call.operands.input(0), call.operands.input(weight).sizes.size(), pass,
                   eps.empty() ? "" : fmt::format(",eps={}", eps[0]));
  };
}

Translator softmax(Pass pass, size_t axis) {
  return [=](Call call) -> MaybeTranslation {
    const Operand& x = call.operands.input(0);
    const std::vector<double> dim = call.operands.numbers(axis);
    const bool is_last =
        dim.empty() || dim[0] == -1 || dim[0] + 1 == static_cast<double>(x.sizes.size());
    return is_last ? as_rows("softmax", x, 1, pass) : std::nullopt;
  };
}

Translator gelu(Pass pass, size_t approximate) {
  return [=](Call call) {
    const bool is_tanh = call.operands.argument(approximate).find("tanh") != std::string_view::npos;
    return as_rows("gelu", call.operands.input(0), 1, pass, is_tanh ? ",approximate=tanh" : "");
  };
}

const Translator* translator_for(std::string_view name) {
  using enum Pass;
  static const std::map<std::string_view, Translator> kTable{
      {"mm", product(0, kNever)},
      {"bmm", product(0, kNever)},
      {"matmul", product(0, kNever)},
      {"linear", product(0, 2)},
      {"addmm", product(1, 0)},
      {"baddbmm", product(1, 0)},
      {"convolution", convolution},
      {"_convolution", convolution},
      {"max_pool2d", pooling},
      {"max_pool2d_with_indices", pooling},
      {"avg_pool2d", pooling},
      {"add", add},
      {"add_", add},
      {"scaled_dot_product_attention", attention(kForward, 5, 3)},
      {"_scaled_dot_product_flash_attention", attention(kForward, 4, kNever)},
      {"_scaled_dot_product_flash_attention_for_cpu", attention(kForward, 4, 5)},
      {"_scaled_dot_product_efficient_attention", attention(kForward, 6, 3)},
      {"_scaled_dot_product_cudnn_attention", attention(kForward, 6, 3)},
      {"_flash_attention_forward", attention(kForward, 8, kNever, 2)},
      {"_scaled_dot_product_flash_attention_backward", attention(kBackward, 11, kNever)},
      {"_scaled_dot_product_flash_attention_for_cpu_backward", attention(kBackward, 7, 8)},
      {"_scaled_dot_product_efficient_attention_backward", attention(kBackward, 11, 4)},
      {"_scaled_dot_product_cudnn_attention_backward", attention(kBackward, 14, 8)},
      {"layer_norm", norm("layernorm", kForward, 2, 4)},
      {"native_layer_norm", norm("layernorm", kForward, 2, 4)},
      {"native_layer_norm_backward", norm("layernorm", kBackward, 5, kNever)},
      {"rms_norm", norm("rmsnorm", kForward, 2, 3)},
      {"_fused_rms_norm_backward", norm("rmsnorm", kBackward, 4, kNever)},
      {"_softmax", softmax(kForward, 1)},
      {"_softmax_backward_data", softmax(kBackward, 2)},
      {"gelu", gelu(kForward, 1)},
      {"gelu_backward", gelu(kBackward, 2)},
  };
  if (!is_replayed(name)) return nullptr;
  const auto found = kTable.find(name.substr(name.find("::") + 2));
  return found == kTable.end() ? nullptr : &found->second;
}

}  // namespace

bool has_aten_builtin(std::string_view name) { return translator_for(name) != nullptr; }

MaybeTranslation aten_builtin(const RecordedCall& call) {
  const Translator* translate = translator_for(call.name);
  return translate != nullptr ? (*translate)(call) : std::nullopt;
}

}  // namespace opgauge
