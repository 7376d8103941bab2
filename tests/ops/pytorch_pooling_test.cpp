#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "support/outputs.h"

namespace opgauge {
namespace {

using Json = nlohmann::json;

/// The file has every tensor with channels last.
template <typename T>
std::vector<T> in_layout(const Json& values, const Shape& shape, bool channels_last) {
  const int64_t channels = shape.back();
  const int64_t plane = element_count(shape) / shape.front() / channels;
  std::vector<T> laid(values.size());
  for (int64_t i = 0; i < std::ssize(laid); ++i) {
    const int64_t moved =
        (i / (plane * channels) * channels + i % channels) * plane + i / channels % plane;
    laid[channels_last ? i : moved] = static_cast<T>(
        values[i].is_string() ? std::stod(values[i].get<std::string>()) : values[i].get<double>());
  }
  return laid;
}

std::string shape_of(const Json& one, bool channels_last) {
  const Shape shape = one["shape"];
  std::string text = "reduce=" + one["op"].get<std::string>();
  const std::string_view names = shape.size() == 5 ? "ndhwc" : "nhwc";
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    text += std::string(",") + names[axis] + "=" + std::to_string(shape[axis]);
  }
  for (const std::string key : {"window", "stride", "dilation", "pad"})
    text += "," + key + "=" + format_shape(one[key]);
  for (const std::string key : {"ceil_mode", "count_include_pad"}) {
    if (one.contains(key)) text += "," + key + "=" + one[key].dump();
  }
  return text + (one.contains("index") ? ",index=1" : "") + (channels_last ? ",layout=nhwc" : "");
}

void check(const Json& one, bool channels_last) {
  const std::string op = one["shape"].size() == 5 ? "pool3d" : "pool2d";
  const std::string shape = shape_of(one, channels_last);
  Shape out = make_problem(find_operator(op), shape, DType::kFloat32)->signature().outputs[0].shape;
  std::rotate(out.begin() + 1, out.begin() + 2, out.end());
  ASSERT_EQ(out, one["out_shape"].get<Shape>()) << shape;
  for (const auto& [name, outputs] :
       all_answers(op, shape, {in_layout<float>(one["input"], one["shape"], channels_last)})) {
    EXPECT_THAT(outputs[0],
                testing::Pointwise(testing::NanSensitiveDoubleNear(one["op"] == "max" ? 0 : 1e-5),
                                   in_layout<double>(one["output"], out, channels_last)))
        << name << " on " << shape;
    if (!one.contains("index")) continue;
    EXPECT_EQ(outputs[1], in_layout<double>(one["index"], out, channels_last))
        << name << " on " << shape;
  }
}

TEST(Pool, AgreesWithPyTorchInValuesAndIndices) {
  const auto text = read_file(environment_variable("OPGAUGE_TEST_DATA").value_or("") +
                              "/pooling/pooling_pytorch_cases.jsonl");
  if (!text)
    GTEST_SKIP() << "OPGAUGE_TEST_DATA does not lead to pooling/pooling_pytorch_cases.jsonl";
  const std::vector<std::string> lines = lines_of(*text);
  EXPECT_EQ(lines.size(), 240);
  for (const std::string& line : lines) {
    for (const bool channels_last : {false, true}) check(Json::parse(line), channels_last);
  }
}

}  // namespace
}  // namespace opgauge
