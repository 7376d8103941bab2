#include "advise/costs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "advise/kinds.h"
#include "base/text.h"

namespace opgauge {
namespace {

using Tensors = std::vector<Operand>;

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

double bytes_of(const Tensors& tensors) {
  double bytes = 0;
  for (const Operand& tensor : tensors) {
    if (tensor.elements() > 0 && tensor.element_bytes == 0) return kUnknown;
    bytes += tensor.bytes();
  }
  return bytes;
}

bool has_rank(const Tensors& tensors, size_t index, size_t least) {
  return index < tensors.size() && tensors[index].sizes.size() >= least &&
         tensors[index].elements() > 0;
}

double alignment_of(double elements, const Operand& tensor) {
  const double bytes = elements * tensor.element_bytes;
  double alignment = 1;
  while (alignment < 512 && std::fmod(bytes, 2 * alignment) == 0) alignment *= 2;
  return bytes > 0 ? alignment : kUnknown;
}

/// Ascend does not record transposes, but the output's sides tell which of A's is K.
void ascend_matmul(const Operands& operands, Cost& cost) {
  const Tensors& inputs = operands.inputs;
  if (!has_rank(inputs, 0, 2) || !has_rank(inputs, 1, 2) || !has_rank(operands.outputs, 0, 2))
    return;
  const auto [m, n] = operands.outputs[0].sides();
  const auto [rows, columns] = inputs[0].sides();
  if (rows != m && columns != m) return;
  cost.m = m;
  cost.n = n;
  cost.k = rows == m ? columns : rows;
  cost.batch = operands.outputs[0].elements() / (m * n);
  cost.row_bytes =
      std::min(alignment_of(columns, inputs[0]), alignment_of(inputs[1].sides().second, inputs[1]));
}

void aten_matmul(const std::string& name, const Tensors& inputs, Cost& cost) {
  const size_t first = name == "addmm" || name == "baddbmm" ? 1 : 0;
  if (!has_rank(inputs, first, 2) || !has_rank(inputs, first + 1, 2)) return;
  const Operand& a = inputs[first];
  const Operand& b = inputs[first + 1];
  const bool is_linear = name == "linear";
  if (a.size_from_end(1) != b.size_from_end(is_linear ? 1 : 2)) return;
  cost.k = a.size_from_end(1);
  cost.n = b.size_from_end(is_linear ? 2 : 1);
  cost.m = a.size_from_end(2);
  cost.batch = std::max(a.elements() / (cost.m * cost.k), b.elements() / (cost.n * cost.k));
  cost.type = a.type;
  cost.bytes = bytes_of(inputs) + cost.batch * cost.m * cost.n * a.element_bytes;
  cost.row_bytes = std::min(alignment_of(cost.k, a), alignment_of(cost.n, a));
}

/// A weight's elements for each output channel; FRACTAL_Z pads them as the cube does.
double ascend_convolution(const std::string& name, const Operands& operands) {
  if (has(name, "backprop") || has(name, "transpose") || !has_rank(operands.inputs, 1, 4) ||
      !has_rank(operands.outputs, 0, 4)) {
    return kUnknown;
  }
  const Operand& weight = operands.inputs[1];
  const bool is_tiled = weight.format.starts_with("FRACTAL_Z");
  if (!is_tiled && weight.format != "NCHW") return kUnknown;
  const double channels = is_tiled ? weight.sizes[1] * weight.sizes[2] : weight.sizes[0];
  return 2 * operands.outputs[0].elements() * weight.elements() / channels;
}

/// One value of a list argument such as "[2, 2]", for an axis.
double setting(const Operands& operands, size_t index, size_t axis) {
  const std::vector<double> values = operands.numbers(index);
  return values.empty() ? kUnknown : values[std::min(axis, values.size() - 1)];
}

void aten_convolution(std::string_view name, const Operands& operands, Cost& cost) {
  const Tensors& inputs = operands.inputs;
  if (has(name, "backward") || has(name, "transpose") || !has_rank(inputs, 0, 3) ||
      !has_rank(inputs, 1, 3) || inputs[0].sizes.size() != inputs[1].sizes.size()) {
    return;
  }
  const bool is_vendors = has(name, "cudnn") || has(name, "miopen") || has(name, "mkldnn");
  const size_t first = has(name, "cudnn") ? 2 : 3;
  const Operand& image = inputs[0];
  const Operand& weight = inputs[1];
  double positions = image.sizes[0];
  for (size_t axis = 0; axis + 2 < image.sizes.size(); ++axis) {
    const double pad = setting(operands, first + (is_vendors ? 0 : 1), axis);
    const double stride = setting(operands, first + (is_vendors ? 1 : 0), axis);
    const double window = setting(operands, first + 2, axis) * (weight.sizes[axis + 2] - 1) + 1;
    positions *= std::floor((image.sizes[axis + 2] + 2 * pad - window) / stride) + 1;
  }
  cost.flops = 2 * positions * weight.elements();
  cost.bytes = bytes_of(inputs) + positions * weight.sizes[0] * image.element_bytes;
}

/// Two products forward and five backward, each of the queries against every key.
double attention_flops(double query_elements, double keys, bool is_backward, bool is_causal) {
  return (is_backward ? 10 : 4) * query_elements * keys * (is_causal ? 0.5 : 1);
}

double ascend_attention(const std::string& name, const Operands& operands) {
  const auto sizes = ascend_attention_sizes(name, operands);
  return sizes ? attention_flops(operands.inputs[0].elements(), sizes->kv_seq,
                                 name.ends_with("grad"), sizes->is_causal)
               : kUnknown;
}

void aten_attention(const std::string& name, const Operands& operands, Cost& cost) {
  const bool is_backward = name.ends_with("grad");
  const size_t first = is_backward ? 1 : 0;
  const Tensors& inputs = operands.inputs;
  if (!has_rank(inputs, first, 4) || !has_rank(inputs, first + 1, 4)) return;
  // The public operators take heads before positions, and the inner ones after.
  const bool is_public = name.starts_with("scaleddotproduct");
  const auto flag = std::ranges::find_if(operands.arguments, [](const std::string& argument) {
    return argument == "True" || argument == "False";
  });
  const bool is_causal =
      !has(name, "efficient") && flag != operands.arguments.end() && *flag == "True";
  cost.flops = attention_flops(inputs[first].elements(), inputs[first + 1].sizes[is_public ? 2 : 1],
                               is_backward, is_causal);
  cost.bytes = bytes_of(inputs) + (is_backward ? 3 : 1) * inputs[first].bytes();
}

Cost ascend_cost(const std::string& name, Kind kind, const Operands& operands) {
  Cost cost{.bytes = bytes_of(operands.inputs) + bytes_of(operands.outputs),
            .type = operands.inputs[0].type};
  if (kind == Kind::kMatmul && !has(name, "grouped")) ascend_matmul(operands, cost);
  if (kind == Kind::kConvolution) cost.flops = ascend_convolution(name, operands);
  if (kind == Kind::kAttention) cost.flops = ascend_attention(name, operands);
  if (name == "zeroslike" || name == "oneslike") cost.bytes = bytes_of(operands.outputs);
  // These read only part of their input, or write only part of their output.
  if (kind == Kind::kIndexing || has(name, "strided") || has(name, "viewcopy") ||
      (kind == Kind::kAttention && std::isnan(cost.flops))) {
    const bool only_reads = name == "gather" || name == "slice" || name == "stridedslice";
    cost.bytes = only_reads ? 2 * bytes_of(operands.outputs) : kUnknown;
  }
  return cost;
}

/// ATen records no outputs: an element-wise one is as large as the largest input.
Cost aten_cost(std::string_view full_name, const std::string& name, Kind kind,
               const Operands& operands) {
  const Tensors& inputs = operands.inputs;
  Cost cost{.type = inputs[0].type};
  const double largest = std::ranges::max(inputs, {}, &Operand::bytes).bytes();
  if (kind == Kind::kMatmul) aten_matmul(name, inputs, cost);
  if (kind == Kind::kConvolution) aten_convolution(full_name, operands, cost);
  if (kind == Kind::kAttention) aten_attention(name, operands, cost);
  if (name == "copy" || name == "fill" || kind == Kind::kReduction) {
    cost.bytes = bytes_of(inputs);
  } else if ((kind == Kind::kElementwise && name != "select") || kind == Kind::kNorm) {
    cost.bytes = bytes_of(inputs) + (name == "linalgvectornorm" || name == "norm" ? 0 : largest);
  }
  return cost;
}

}  // namespace

/// The softmax statistics, [batch, heads, queries, 8], give the sizes in every layout. A mask of
/// 2048x2048 is the compressed one of the causal modes.
std::optional<AttentionSizes> ascend_attention_sizes(std::string_view plain,
                                                     const Operands& operands) {
  if (!plain.starts_with("flashattentionscore") || !has_rank(operands.inputs, 1, 3))
    return std::nullopt;
  const Tensors& tensors = plain.ends_with("grad") ? operands.inputs : operands.outputs;
  const auto statistics = std::ranges::find_if(tensors, [](const Operand& tensor) {
    return tensor.sizes.size() == 4 && tensor.sizes[3] == 8 && tensor.type == "float32";
  });
  const Operand& query = operands.inputs[0];
  const Operand& key = operands.inputs[1];
  if (statistics == tensors.end() || key.sizes.size() != query.sizes.size()) return std::nullopt;
  const auto axis = std::ranges::find(query.sizes, statistics->sizes[2]) - query.sizes.begin();
  if (axis == std::ssize(query.sizes)) return std::nullopt;
  AttentionSizes sizes{statistics->sizes[0], statistics->sizes[1], statistics->sizes[2]};
  sizes.dim = query.elements() / (sizes.batch * sizes.heads * sizes.seq);
  sizes.kv_seq = key.sizes[axis];
  sizes.kv_heads = key.elements() / (sizes.batch * sizes.kv_seq * sizes.dim);
  sizes.is_causal = std::ranges::any_of(operands.inputs, [](const Operand& tensor) {
    return tensor.sizes == std::vector<double>{2048, 2048} && tensor.element_bytes == 1;
  });
  return sizes;
}

Cost cost_of(std::string_view name, const Operands& operands) {
  const bool is_aten = name.starts_with("aten::");
  if (operands.inputs.empty() || (!is_aten && operands.outputs.empty())) return {};
  const std::string plain = plain_name(name);
  const Kind kind = kind_of(name);
  Cost cost = is_aten ? aten_cost(name, plain, kind, operands) : ascend_cost(plain, kind, operands);
  if (kind == Kind::kMatmul) cost.flops = 2 * cost.batch * cost.m * cost.n * cost.k;
  for (double* amount : {&cost.flops, &cost.bytes}) {
    if (!std::isfinite(*amount) || *amount <= 0) *amount = kUnknown;
  }
  return cost;
}

}  // namespace opgauge
