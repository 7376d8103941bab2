#include "app/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge {
namespace {

const std::vector<std::string> kEndings{".npy", ".npz", ".safetensors", ".pt", ".pth"};

bool has_ending(const std::string& path) {
  return std::ranges::any_of(
      kEndings, [&](const std::string& one) { return lowercase(path).ends_with(one); });
}

std::optional<Input> as_file(const std::string& text) {
  if (has_ending(text)) return Input{text};
  for (size_t colon = 0; (colon = text.find(':', colon + 1)) != std::string::npos;) {
    if (has_ending(text.substr(0, colon)))
      return Input{text.substr(0, colon), text.substr(colon + 1)};
  }
  return std::nullopt;
}

ValueRange read_range(const std::string& text) {
  const size_t dots = text.find("..");
  const auto low = parse_number(text.substr(0, dots));
  const auto high = parse_number(text.substr(dots + 2));
  if (low && high && *low <= *high) return {*low, *high};
  throw InputError(fmt::format("expected LOW..HIGH, not '{}'", text));
}

void check_range(DType dtype, ValueRange range) {
  for (const double end : {range.low, range.high}) {
    // Integers are drawn from 32 bits.
    const bool in_reach =
        std::abs(end) <= (is_integer(dtype) ? std::numeric_limits<int32_t>::max() : 1e38);
    int64_t element = 0;
    if (in_reach)
      store_element(dtype, &element, 0,
                    is_integer(dtype) && end < 0 && info(dtype).dlpack.code != kDLInt ? 0 : end);
    const double held = load_element(dtype, &element, 0);
    const bool fits = is_integer(dtype)
                          ? held == end && (dtype != DType::kBool || end <= 1)
                          : std::abs(held - end) <= std::abs(end) / 4 + info(dtype).smallest;
    if (!in_reach || !fits)
      throw InputError(fmt::format("{} cannot be drawn up to {:g}", info(dtype).name, end));
  }
}

/// The sizes that a --shape gives names to.
class NamedSizes {
 public:
  explicit NamedSizes(const std::string& shape) {
    if (split(shape, ',').front().find('=') == std::string::npos) return;
    try {
      values_ = settings_from(shape);
    } catch (const InputError&) {
      values_.clear();  // Whoever reads it as a shape says what is wrong, and what it takes.
    }
  }

  /// "Tx3*H" in numbers. Only a small x parts the sizes then, as a name may hold a capital one.
  std::string fill_in(const std::string& sizes) {
    std::vector<std::string> axes = split(sizes, 'x');
    for (std::string& axis : axes) {
      const std::vector<std::string> factors = split(axis, '*');
      if (factors.size() == 1 && !values_.contains(axis)) continue;
      Shape numbers;
      for (const std::string& factor : factors) numbers.push_back(value_of(factor));
      axis = std::to_string(element_count(numbers));
    }
    return join(axes, "x");
  }

  void remove_used_from(std::string& shape) const {
    Settings rest = values_;
    if (std::erase_if(rest, [&](const auto& one) { return used_.contains(one.first); }) > 0)
      shape = format_settings(rest);
  }

 private:
  int64_t value_of(const std::string& factor) {
    const auto named = values_.find(factor);
    const std::string& text = named == values_.end() ? factor : named->second;
    const int64_t size = parse_integer(text).value_or(0);
    if (size < 1) {
      throw InputError(
          named == values_.end()
              ? fmt::format("no --shape gives the size '{}'", factor)
              : fmt::format("{} must be a whole number above 0, not '{}'", factor, text));
    }
    used_.insert(factor);
    return size;
  }

  Settings values_;
  std::set<std::string> used_;
};

Input as_random(const std::string& text, NamedSizes& sizes) {
  const std::vector<std::string> parts = split(text, ':');
  Input input{.shape = parse_shape(sizes.fill_in(parts.front()))};
  element_count(input.shape);  // Refuses a size that would overflow.
  for (const std::string& part : std::span(parts).subspan(1)) {
    const bool is_range = part.find("..") != std::string::npos;
    if (is_range ? input.values.has_value() : input.dtype.has_value()) {
      throw InputError(fmt::format("'{}' is one part too many", part));
    }
    if (is_range) input.values = read_range(part);
    if (!is_range) input.dtype = parse_dtype(part);
  }
  if (input.values) check_range(input.dtype.value_or(DType::kFloat32), *input.values);
  return input;
}

Settings sizes_shown_by(const Operator& op, const std::vector<TensorSpec>& inputs) {
  const Shape& x = inputs.front().shape;
  const Shape& second = inputs[std::min<size_t>(1, inputs.size() - 1)].shape;
  Settings sizes;
  const auto name_axes = [&](const std::vector<std::string>& names) {
    if (x.size() != names.size() || second.size() != x.size()) {
      throw InputError(fmt::format("{} takes tensors of {} axes", op.name, names.size()));
    }
    for (size_t axis = 0; axis < x.size(); ++axis) sizes[names[axis]] = std::to_string(x[axis]);
  };
  if (op.name == "attention") {
    name_axes({"batch", "heads", "seq", "dim"});
    sizes.insert({{"kv_heads", std::to_string(second[1])}, {"kv_seq", std::to_string(second[2])}});
    return sizes;
  }
  if (op.name == "matmul") {
    x.size() == 3 ? name_axes({"batch", "m", "k"}) : name_axes({"m", "k"});
    sizes["n"] = std::to_string(second.back());
  } else {
    op.name == "pool3d" ? name_axes({"n", "c", "d", "h", "w"}) : name_axes({"n", "c", "h", "w"});
  }
  if (op.name == "conv2d") {
    sizes.insert({{"k", std::to_string(second[0])},
                  {"window", format_shape({second[2], second[3]})},
                  {"groups", std::to_string(std::max<int64_t>(1, x[1] / second[1]))}});
  }
  if (inputs.size() == 3) sizes["bias"] = "1";
  return sizes;
}

std::string shapes_of(const std::vector<TensorSpec>& tensors) {
  std::vector<std::string> shapes;
  shapes.reserve(tensors.size());
  for (const TensorSpec& one : tensors) {
    shapes.push_back(fmt::format("{}:{}", format_shape(one.shape), info(one.dtype).name));
  }
  return join_with_and(shapes);
}

}  // namespace

std::vector<Input> parse_inputs(const std::vector<std::string>& texts, std::string& shape) {
  NamedSizes sizes(shape);
  std::vector<Input> inputs;
  for (const std::string& text : texts) {
    if (const auto input = as_file(text)) {
      require_file("input", input->file);
      inputs.push_back(*input);
      continue;
    }
    try {
      inputs.push_back(as_random(text, sizes));
    } catch (const InputError& error) {
      throw InputError(fmt::format(
          "input '{}': {}\nAn input is SHAPE[:TYPE][:LOW..HIGH], as in 8x4096:float16, or "
          "FILE[:NAME] with a file that ends in {}. A size may be a name, as in --input Tx64 "
          "--shape "
          "T=8..512*2.",
          text, error.what(), join(kEndings, ", ")));
    }
  }
  sizes.remove_used_from(shape);
  return inputs;
}

std::string shape_for_inputs(const Operator& op, const std::string& shape,
                             const std::vector<TensorSpec>& inputs) {
  std::string text = shape;
  const bool has_only_keys =
      shape.empty() || split(shape, ',').front().find('=') != std::string::npos;
  if (op.name == "add" && shape.empty()) {
    text = format_shape(inputs.front().shape) + "+" + format_shape(inputs.back().shape);
  } else if (has_only_keys && op.starts_with_sizes) {
    text = format_shape(inputs.front().shape) + (shape.empty() ? "" : "," + shape);
  } else if (has_only_keys) {
    Settings settings = shape.empty() ? Settings{} : settings_from(lowercase(shape));
    settings.merge(sizes_shown_by(op, inputs));
    text = format_settings(settings);
  }
  const Signature signature = make_signature(op, text, inputs.front().dtype);
  if (shapes_of(signature.inputs) == shapes_of(inputs)) return text;
  throw InputError(fmt::format("{} {} takes {}, but --input gives {}", op.name, signature.shape,
                               shapes_of(signature.inputs), shapes_of(inputs)));
}

}  // namespace opgauge
