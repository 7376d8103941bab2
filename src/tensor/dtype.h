#pragma once

#include <dlpack/dlpack.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "tensor/half.h"

namespace opgauge {

enum class DType : uint8_t { kFloat32, kFloat16, kBFloat16 };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  std::array<std::string_view, 3> aliases;
  DLDataType dlpack;
  double unit_roundoff;  ///< The largest relative error of rounding to nearest.
  double smallest;       ///< The least absolute error to allow, for results that underflow.
};

// bfloat16 hardware flushes subnormals to zero, so its floor is the smallest normal number.
inline constexpr std::array<DTypeInfo, 3> kDTypes{{
    {DType::kFloat32, "float32", {"fp32", "f32", "float"}, {kDLFloat, 32, 1}, 0x1p-24, 0x1p-126},
    {DType::kFloat16, "float16", {"fp16", "f16", "half"}, {kDLFloat, 16, 1}, 0x1p-11, 0x1p-24},
    {DType::kBFloat16, "bfloat16", {"bf16"}, {kDLBfloat, 16, 1}, 0x1p-8, 0x1p-126},
}};

constexpr const DTypeInfo& info(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }
constexpr int64_t size_of(DType dtype) { return info(dtype).dlpack.bits / 8; }

/// By name or alias, in any letter case. Throws InputError.
DType parse_dtype(std::string_view name);

/// Throws InputError for a type that is not in kDTypes.
DType dtype_from_dlpack(DLDataType type);

/// Calls `function` with a value of the type's C++ counterpart.
template <typename Function>
decltype(auto) visit(DType dtype, Function&& function) {
  if (dtype == DType::kFloat16) return function(Float16{});
  if (dtype == DType::kBFloat16) return function(BFloat16{});
  return function(float{});
}

inline double load_element(DType dtype, const void* data, int64_t index) {
  return visit(dtype, [&]<typename T>(T) -> double {
    return static_cast<float>(static_cast<const T*>(data)[index]);
  });
}

}  // namespace opgauge
