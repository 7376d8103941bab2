#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "ops/builtin.h"

// The tensors and attributes of the operators that python/opgauge/backends/definitions.py computes.
// An exponential or a square root counts as one operation.

namespace opgauge {
namespace {

/// "8x4096,eps=1e-5": sizes, and then keys.
class SizedShape {
 public:
  SizedShape(std::string op, std::string_view text, DType dtype) : keys_(keys_in(text)) {
    const Shape sizes = parse_shape(text.substr(0, text.find(',')));
    signature_ = {.op = std::move(op), .shape = format_shape(sizes), .dtype = dtype};
    sizes_ = sizes;
  }

  const Shape& sizes() const { return sizes_; }

  void number(const std::string& key, double usual, double most) {
    const std::optional<std::string> text = keys_.text(key);
    const double value = text ? parse_number(*text).value_or(-1) : usual;
    if (value < 0 || value > most) {
      throw InputError(fmt::format("{} must be a number from 0 to {:g}, not '{}'", key, most,
                                   text.value_or("")));
    }
    note(key, fmt::format("{}", value), value == usual);
  }

  /// The first is the default.
  std::string choice(const std::string& key, const std::vector<std::string>& choices) {
    const size_t chosen = keys_.choice(key, choices).value_or(0);
    note(key, choices[chosen], chosen == 0);
    return choices[chosen];
  }

  TensorSpec whole(std::string name) const {
    return TensorSpec::row_major(std::move(name), signature_.dtype, sizes_);
  }

  TensorSpec row(std::string name) const {
    return TensorSpec::row_major(std::move(name), signature_.dtype, {sizes_.back()});
  }

  Signature finish(std::vector<TensorSpec> inputs, double operations_per_element) {
    keys_.reject_unknown("key");
    signature_.inputs = std::move(inputs);
    signature_.outputs = {whole("out")};
    signature_.flops = operations_per_element * static_cast<double>(element_count(sizes_));
    return signature_;
  }

 private:
  static Settings keys_in(std::string_view text) {
    const size_t comma = text.find(',');
    return comma == std::string_view::npos ? Settings{} : settings_from(text.substr(comma + 1));
  }

  void note(const std::string& key, const std::string& value, bool is_usual) {
    signature_.attributes[key] = value;
    if (!is_usual) signature_.shape += fmt::format(",{}={}", key, value);
  }

  SettingsReader keys_;
  Shape sizes_;
  Signature signature_;
};

Signature softmax(std::string_view text, DType dtype) {
  SizedShape shape("softmax", text, dtype);
  return shape.finish({shape.whole("x")}, 5);
}

Signature layernorm(std::string_view text, DType dtype) {
  SizedShape shape("layernorm", text, dtype);
  shape.number("eps", 1e-5, 1);
  return shape.finish({shape.whole("x"), shape.row("weight"), shape.row("bias")}, 7);
}

Signature rmsnorm(std::string_view text, DType dtype) {
  SizedShape shape("rmsnorm", text, dtype);
  shape.number("eps", 1e-6, 1);
  return shape.finish({shape.whole("x"), shape.row("weight")}, 4);
}

Signature gelu(std::string_view text, DType dtype) {
  SizedShape shape("gelu", text, dtype);
  const bool is_exact = shape.choice("approximate", {"none", "tanh"}) == "none";
  return shape.finish({shape.whole("x")}, is_exact ? 5 : 9);
}

Signature swiglu(std::string_view text, DType dtype) {
  SizedShape shape("swiglu", text, dtype);
  return shape.finish({shape.whole("gate"), shape.whole("up")}, 5);
}

Signature cross_entropy(std::string_view text, DType dtype) {
  SizedShape shape("cross_entropy", text, dtype);
  if (shape.sizes().size() != 2) throw InputError("expected two sizes");
  const Shape rows{shape.sizes().front()};
  const bool is_per_row = shape.choice("reduction", {"mean", "sum", "none"}) == "none";
  shape.number("label_smoothing", 0, 1);
  Signature signature = shape.finish(
      {shape.whole("logits"), TensorSpec::row_major("target", DType::kInt64, rows)}, 4);
  signature.outputs = {TensorSpec::row_major("out", dtype, is_per_row ? rows : Shape{1})};
  return signature;
}

/// "BxHxSxD,causal=1" as keys.
Settings attention_keys(std::string_view text) {
  const std::string_view first = text.substr(0, text.find(','));
  if (first.find('=') != std::string_view::npos) return settings_from(text);
  const Shape sizes = parse_shape(first);
  if (sizes.size() != 4) throw InputError("expected four sizes");
  return settings_from(fmt::format("batch={},heads={},seq={},dim={}{}", sizes[0], sizes[1],
                                   sizes[2], sizes[3], text.substr(first.size())));
}

Signature attention(std::string_view text, DType dtype) {
  SettingsReader keys(attention_keys(text));
  const int64_t batch = keys.integer("batch", 1, kMostElements).value_or(1);
  const int64_t heads = keys.required_integer("heads", 1, kMostElements);
  const int64_t seq = keys.required_integer("seq", 1, kMostElements);
  const int64_t dim = keys.required_integer("dim", 1, kMostElements);
  const int64_t kv_heads = keys.integer("kv_heads", 1, kMostElements).value_or(heads);
  const int64_t kv_seq = keys.integer("kv_seq", 1, kMostElements).value_or(seq);
  const bool causal = keys.flag("causal").value_or(false);
  keys.reject_unknown("key");
  if (heads % kv_heads != 0) {
    throw InputError(fmt::format("{} heads do not divide into {} groups", heads, kv_heads));
  }
  if (causal && kv_seq != seq) {
    throw InputError(
        "causal needs kv_seq equal to seq, as libraries align a mask that is not square in "
        "different ways; one decoding step needs no mask");
  }
  const Shape queries{batch, heads, seq, dim};
  const Shape keys_shape{batch, kv_heads, kv_seq, dim};
  const double keys_seen = causal ? static_cast<double>(seq + 1) / 2 : static_cast<double>(kv_seq);
  Signature signature{.op = "attention", .shape = format_shape(queries), .dtype = dtype};
  if (kv_heads != heads) signature.shape += fmt::format(",kv_heads={}", kv_heads);
  if (kv_seq != seq) signature.shape += fmt::format(",kv_seq={}", kv_seq);
  if (causal) signature.shape += ",causal=1";
  signature.inputs = {TensorSpec::row_major("q", dtype, queries),
                      TensorSpec::row_major("k", dtype, keys_shape),
                      TensorSpec::row_major("v", dtype, keys_shape)};
  signature.outputs = {TensorSpec::row_major("out", dtype, queries)};
  signature.attributes = {{"causal", causal ? "1" : "0"},
                          {"heads", std::to_string(heads)},
                          {"kv_heads", std::to_string(kv_heads)}};
  signature.flops = 4 * static_cast<double>(element_count(queries)) * keys_seen;
  return signature;
}

}  // namespace

std::vector<Operator> training_operators() {
  const std::vector<std::string> rows{"8x1024", "256x1024", "1024x4096"};
  std::vector<Operator> table{
      {.name = "softmax",
       .summary = "softmax of x along the last axis",
       .shape_syntax = "256x1024 (any rank)",
       .describe = softmax,
       .backward_work = 0.8},
      {.name = "layernorm",
       .summary = "x normalised along the last axis, · weight + bias",
       .shape_syntax = "256x1024 (any rank), with eps=1e-5",
       .keys = {"eps"},
       .describe = layernorm,
       .backward_work = 2},
      {.name = "rmsnorm",
       .summary = "x / sqrt(mean(x²) + eps) · weight",
       .shape_syntax = "256x1024 (any rank), with eps=1e-6",
       .keys = {"eps"},
       .describe = rmsnorm,
       .backward_work = 2},
      {.name = "gelu",
       .summary = "x · Φ(x)",
       .shape_syntax = "256x1024 (any rank), with approximate=none|tanh",
       .keys = {"approximate"},
       .describe = gelu,
       .backward_work = 2},
      {.name = "swiglu",
       .summary = "silu(gate) · up",
       .shape_syntax = "256x1024 (any rank)",
       .describe = swiglu,
       .backward_work = 2},
      {.name = "attention",
       .summary = "softmax(q · kᵀ / sqrt(dim)) · v",
       .shape_syntax = "BATCHxHEADSxSEQxDIM, or batch=…,heads=…,seq=…,dim=…, with kv_heads=…, "
                       "kv_seq=…, causal=1",
       .keys = {"batch", "heads", "seq", "dim", "kv_heads", "kv_seq", "causal"},
       .default_shapes = {"1x8x128x64", "1x8x512x64,causal=1", "1x16x1x128,kv_heads=4,kv_seq=1024"},
       .describe = attention,
       .backward_work = 2.5},
      {.name = "cross_entropy",
       .summary = "the loss of logits against target classes",
       .shape_syntax = "ROWSxCLASSES, with reduction=mean|sum|none, label_smoothing=0.1",
       .keys = {"reduction", "label_smoothing"},
       .default_shapes = {"64x1000", "256x4096", "128x32000"},
       .describe = cross_entropy,
       .backward_work = 1},
  };
  for (Operator& op : table) {
    op.dtypes = {DType::kFloat32, DType::kFloat16, DType::kBFloat16, DType::kFloat64};
    op.starts_with_sizes = op.describe != attention;
    if (op.default_shapes.empty()) op.default_shapes = rows;
  }
  return table;
}

}  // namespace opgauge
