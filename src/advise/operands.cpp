#include "advise/operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/text.h"

namespace opgauge {
namespace {

struct ElementType {
  std::string_view name;
  double bytes;
  std::string_view spellings;  ///< Between bars, in lower case.
};

constexpr std::array<ElementType, 12> kTypes{{
    {"float32", 4, "|float|float32|fp32|"},
    {"float16", 2, "|float16|half|fp16|"},
    {"bfloat16", 2, "|bf16|bfloat16|bfp16|"},
    {"float64", 8, "|double|float64|"},
    {"int64", 8, "|int64|uint64|long|long int|__int64|"},
    {"int32", 4, "|int32|uint32|int|"},
    {"int16", 2, "|int16|uint16|short|short int|"},
    {"int8", 1, "|int8|signed char|char|"},
    {"uint8", 1, "|uint8|unsigned char|byte|"},
    {"bool", 1, "|bool|"},
    {"int4", 0.5, "|int4|"},
    {"float8", 1, "|float8|hifloat8|"},
}};

void set_type(Operand& operand, std::string_view spelling) {
  operand.spelling = spelling;
  if (spelling.starts_with("DT_")) spelling.remove_prefix(3);
  if (spelling.starts_with("c10::")) spelling.remove_prefix(5);
  std::string name = lowercase(spelling);
  if (name.starts_with("float8")) name = "float8";
  for (const ElementType& type : kTypes) {
    if (type.spellings.find("|" + name + "|") == std::string_view::npos) continue;
    operand.type = type.name;
    operand.element_bytes = type.bytes;
  }
}

std::vector<double> sizes_of(const std::string& shape) {
  std::vector<double> sizes;
  for (const std::string& part : split(shape, ',')) {
    const auto size = parse_number(part);
    if (!size || *size < 0) return {};
    sizes.push_back(*size);
  }
  return sizes;
}

std::vector<Operand> operands_of(std::string_view shapes, std::string_view types,
                                 std::string_view formats, std::string_view strides = {}) {
  if (shapes.empty()) return {};
  const std::vector<std::string> each_type = split(types, ';');
  const std::vector<std::string> each_format = split(formats, ';');
  const std::vector<std::string> each_strides = split(strides, ';');
  std::vector<Operand> operands;
  for (const std::string& shape : split(shapes, ';')) {
    const size_t index = operands.size();
    Operand& operand = operands.emplace_back(Operand{.sizes = sizes_of(shape)});
    if (index < each_type.size()) set_type(operand, each_type[index]);
    if (index < each_strides.size()) operand.strides = sizes_of(each_strides[index]);
    if (operand.strides.size() != operand.sizes.size()) operand.strides.clear();
    if (operand.spelling == "TensorList") {
      for (const std::string& member : split(shape, '|'))
        operand.members.push_back(sizes_of(member));
    }
    if (index < each_format.size()) {
      const std::string& format = each_format[index];
      operand.format = format.substr(format.starts_with("FORMAT_") ? 7 : 0);
    }
  }
  return operands;
}

}  // namespace

double Operand::elements() const {
  return sizes.empty() ? 0 : std::reduce(sizes.begin(), sizes.end(), 1.0, std::multiplies());
}

std::pair<double, double> Operand::sides() const {
  if (format.starts_with("FRACTAL") && sizes.size() >= 4)
    return {size_from_end(3) * size_from_end(2), size_from_end(4) * size_from_end(1)};
  return {size_from_end(2), size_from_end(1)};
}

Operands::Operands(const Profile& profile, const CallSignature& signature)
    : inputs(operands_of(
          profile.texts[signature.input_shapes], profile.texts[signature.input_types],
          profile.texts[signature.input_formats], profile.texts[signature.input_strides])),
      outputs(operands_of(profile.texts[signature.output_shapes],
                          profile.texts[signature.output_types],
                          profile.texts[signature.output_formats])),
      arguments(split(profile.texts[signature.arguments], ';')) {}

const Operand& Operands::input(size_t index) const {
  static const Operand kAbsent;
  return index < inputs.size() ? inputs[index] : kAbsent;
}

std::string_view Operands::argument(size_t index) const {
  return index < arguments.size() ? std::string_view(arguments[index]) : "";
}

std::vector<double> Operands::numbers(size_t index) const {
  std::string_view text = argument(index);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::vector<double> values;
  for (const std::string& part : split(text, ',')) {
    const auto value = parse_number(part);
    if (!value) return {};
    values.push_back(*value);
  }
  return values;
}

std::string sizes_text(const std::vector<double>& sizes) {
  std::string text;
  for (const double size : sizes) text += fmt::format("{}{:.0f}", text.empty() ? "" : "x", size);
  return text;
}

std::string describe_shapes(const std::vector<Operand>& operands) {
  std::vector<std::string> shapes;
  for (const Operand& operand : operands) {
    if (!operand.sizes.empty()) shapes.push_back(sizes_text(operand.sizes));
  }
  return join(shapes, ", ");
}

std::string describe_types(const std::vector<Operand>& operands) {
  std::vector<std::string> types;
  for (const Operand& operand : operands) {
    if (operand.sizes.empty() || operand.type.empty()) continue;
    if (std::ranges::count(types, operand.type) == 0) types.push_back(operand.type);
  }
  return join(types, ", ");
}

}  // namespace opgauge
