#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// What the names of kernels and operators reveal, whoever named them.

namespace opgauge {

enum class Kind : uint8_t {
  kOther,
  kMatmul,
  kConvolution,
  kAttention,
  kNorm,
  kPooling,
  kReduction,
  kElementwise,
  kLayout,
  kIndexing,
  kOptimizer,
  kCommunication,
  kCopy,
};
inline constexpr std::array<std::string_view, 13> kKindNames{
    "other",       "matmul", "convolution", "attention", "norm",          "pooling", "reduction",
    "elementwise", "layout", "indexing",    "optimizer", "communication", "copy"};

inline std::string_view name_of(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

/// A kernel's name without its namespaces and parameters, and with only the telling part of its
/// template's arguments.
std::string short_name(std::string_view name);

/// An operator's name as any vendor would spell it: "aten::native_layer_norm" and "LayerNormV3"
/// are both "layernorm".
std::string plain_name(std::string_view name);

Kind kind_of(std::string_view name);

}  // namespace opgauge
