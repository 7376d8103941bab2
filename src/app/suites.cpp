#include "app/suites.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "app/suite_file.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

constexpr int64_t kLargestOption = 1 << 24;

/// Version 1.5, which strides in the 3 × 3 layer. Batch normalisation is folded into a bias.
WorkItems resnet50(SettingsReader& options) {
  const int64_t n = options.integer("batch", 1, kLargestOption).value_or(1);
  const bool channels_last = options.choice("layout", {"nchw", "nhwc"}).value_or(0) == 1;
  WorkItems layers;
  const auto slide = [&](const char* op, const std::string& name, int64_t count, int c, int side,
                         int window, int stride, const std::string& more) {
    layers.push_back({op,
                      fmt::format("n={},c={},h={},w={},window={},stride={},pad={},{},layout={}", n,
                                  c, side, side, window, stride, window == side ? 0 : window / 2,
                                  more, channels_last ? "nhwc" : "nchw"),
                      "", count, name});
  };
  const auto conv = [&](const std::string& name, int64_t count, int c, int side, int k, int window,
                        int stride) {
    slide("conv2d", name, count, c, side, window, stride, fmt::format("k={},bias=1", k));
  };
  conv("stem", 1, 3, 224, 64, 7, 2);
  slide("pool2d", "max pool", 1, 64, 112, 3, 2, "reduce=max");
  int channels = 64;
  int side = 56;
  int stage = 0;
  for (const int blocks : {3, 4, 6, 3}) {
    const int width = 64 << stage;
    const int stride = stage == 0 ? 1 : 2;
    const std::string name = fmt::format("stage {} ", ++stage);
    conv(name + "reduce", 1, channels, side, width, 1, 1);
    conv(name + "3x3", 1, width, side, width, 3, stride);
    conv(name + "shortcut", 1, channels, side, 4 * width, 1, stride);
    channels = 4 * width;
    side /= stride;
    conv(name + "reduce", blocks - 1, channels, side, width, 1, 1);
    conv(name + "3x3", blocks - 1, width, side, width, 3, 1);
    conv(name + "expand", blocks, width, side, channels, 1, 1);
    layers.push_back({"add", fmt::format("{}x{}x{}x{}", n, channels, side, side), "", blocks,
                      name + "residual"});
  }
  slide("pool2d", "average pool", 1, channels, side, side, 1, "reduce=avg");
  layers.push_back(
      {"matmul", fmt::format("{}x1000x{},trans=NT,bias=1", n, channels), "", 1, "classifier"});
  return layers;
}

WorkItems llm_decode(SettingsReader& options) {
  constexpr int64_t kLayers = 32;
  constexpr int64_t kHeads = 32;
  constexpr int64_t kHead = 128;
  constexpr int64_t kHidden = kHeads * kHead;
  constexpr int64_t kInner = 11008;
  constexpr int64_t kVocabulary = 32000;
  const int64_t batch = options.integer("batch", 1, kLargestOption).value_or(1);
  const int64_t context = options.integer("context", 1, kLargestOption).value_or(1024);
  const auto linear = [&](const char* name, int64_t count, int64_t outputs, int64_t inputs) {
    return WorkItem{"matmul", fmt::format("{}x{}x{},trans=NT", batch, outputs, inputs), "", count,
                    name};
  };
  return {
      linear("query, key, value and output", 4 * kLayers, kHidden, kHidden),
      {"matmul", fmt::format("1x{}x{},batch={},trans=NT", context, kHead, batch * kHeads), "",
       kLayers, "attention scores"},
      {"matmul", fmt::format("1x{}x{},batch={}", kHead, context, batch * kHeads), "", kLayers,
       "attention values"},
      linear("gate and up", 2 * kLayers, kInner, kHidden),
      linear("down", kLayers, kHidden, kInner),
      linear("vocabulary", 1, kVocabulary, kHidden),
  };
}

constexpr std::array<BuiltinSuite, 2> kSuites{{
    {"resnet50", "ResNet-50 inference; options: batch=1, layout=nchw|nhwc", resnet50},
    {"llm-decode", "the products of one token of Llama 2 7B; options: batch=1, context=1024",
     llm_decode},
}};

}  // namespace

std::span<const BuiltinSuite> builtin_suites() { return kSuites; }

WorkItems load_suite(const std::string& what) {
  const size_t comma = what.find(',');
  const std::string name = lowercase(what.substr(0, comma));
  const auto* suite = std::ranges::find(kSuites, name, &BuiltinSuite::name);
  if (suite == kSuites.end()) {
    std::error_code error;
    if (name.find_first_of("./") != std::string::npos || std::filesystem::exists(what, error)) {
      return read_suite_file(what);
    }
    throw InputError(unknown_name("suite", name, names_of(kSuites)) + "; nor is it a file");
  }
  try {
    SettingsReader options(
        comma == std::string::npos ? Settings{} : settings_from(lowercase(what.substr(comma + 1))));
    WorkItems items = suite->make(options);
    options.reject_unknown("option");
    for (WorkItem& item : items) item.origin = fmt::format("suite {}, {}", name, item.name);
    return items;
  } catch (const InputError& error) {
    throw InputError(fmt::format("suite {}: {}", name, error.what()));
  }
}

}  // namespace opgauge
