#pragma once

#include <opgauge/plugin.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tensor/float8.h"
#include "tensor/half.h"

namespace opgauge {

enum class DType : uint8_t {
  kFloat32,
  kFloat16,
  kBFloat16,
  kFloat64,
  kFloat8E4M3,
  kFloat8E5M2,
  kInt8,
  kInt32,
  kInt64,
  kInt16,
  kUInt8,
  kBool,
};

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  std::array<std::string_view, 4> aliases;
  DLDataType dlpack;
  double unit_roundoff = 0;  ///< The largest relative error of rounding to nearest.
  double smallest = 0;       ///< The least absolute error to allow, for results that underflow.
};

// bfloat16 hardware flushes subnormals to zero, so its floor is the smallest normal number.
inline constexpr std::array<DTypeInfo, 12> kDTypes{{
    {DType::kFloat32, "float32", {"fp32", "f32", "float"}, {kDLFloat, 32, 1}, 0x1p-24, 0x1p-126},
    {DType::kFloat16, "float16", {"fp16", "f16", "half"}, {kDLFloat, 16, 1}, 0x1p-11, 0x1p-24},
    {DType::kBFloat16, "bfloat16", {"bf16"}, {kDLBfloat, 16, 1}, 0x1p-8, 0x1p-126},
    {DType::kFloat64, "float64", {"fp64", "f64", "double"}, {kDLFloat, 64, 1}, 0x1p-53, 0x1p-1022},
    {DType::kFloat8E4M3,
     "float8_e4m3",
     {"fp8", "e4m3", "fp8_e4m3", "float8_e4m3fn"},
     {OPGAUGE_DL_FLOAT8_E4M3FN, 8, 1},
     0x1p-4,
     0x1p-9},
    {DType::kFloat8E5M2,
     "float8_e5m2",
     {"bf8", "e5m2", "fp8_e5m2"},
     {OPGAUGE_DL_FLOAT8_E5M2, 8, 1},
     0x1p-3,
     0x1p-16},
    {DType::kInt8, "int8", {"i8", "s8"}, {kDLInt, 8, 1}},
    {DType::kInt32, "int32", {"i32", "s32"}, {kDLInt, 32, 1}},
    {DType::kInt64, "int64", {"i64", "s64", "long"}, {kDLInt, 64, 1}},
    {DType::kInt16, "int16", {"i16", "s16"}, {kDLInt, 16, 1}},
    {DType::kUInt8, "uint8", {"u8"}, {kDLUInt, 8, 1}},
    {DType::kBool, "bool", {}, {OPGAUGE_DL_BOOL, 8, 1}},
}};

constexpr const DTypeInfo& info(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }
constexpr int64_t size_of(DType dtype) { return info(dtype).dlpack.bits / 8; }
constexpr bool is_integer(DType dtype) { return info(dtype).unit_roundoff == 0; }

/// The type in which values of `dtype` are summed.
constexpr DType sum_type_of(DType dtype) {
  if (is_integer(dtype)) return DType::kInt32;
  return dtype == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
}

/// Whether the floating-point type `wide` has every value of `narrow`.
constexpr bool holds(DType wide, DType narrow) {
  return wide == narrow || size_of(wide) > size_of(narrow);
}

/// By name or alias, in any letter case. Throws InputError.
DType parse_dtype(std::string_view name);

/// Throws InputError for a type that is not in kDTypes.
DType dtype_from_dlpack(DLDataType type);

/// Calls `function` with a value of the type's C++ counterpart; for bool, a byte.
template <typename Function>
decltype(auto) visit(DType dtype, Function&& function) {
  if (dtype == DType::kFloat32) return function(float{});
  if (dtype == DType::kFloat16) return function(Float16{});
  if (dtype == DType::kBFloat16) return function(BFloat16{});
  if (dtype == DType::kFloat64) return function(double{});
  if (dtype == DType::kFloat8E4M3) return function(Float8E4M3{});
  if (dtype == DType::kFloat8E5M2) return function(Float8E5M2{});
  if (dtype == DType::kInt8) return function(int8_t{});
  if (dtype == DType::kInt32) return function(int32_t{});
  if (dtype == DType::kInt64) return function(int64_t{});
  if (dtype == DType::kInt16) return function(int16_t{});
  return function(uint8_t{});
}

/// Between any two of those counterparts. The narrow floating-point types go by way of float.
template <typename To, typename From>
To value_as(From value) {
  if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number.
  } else {
    return static_cast<To>(static_cast<float>(value));
  }
}

inline double load_element(DType dtype, const void* data, int64_t index) {
  return visit(dtype,
               [&]<typename T>(T) { return value_as<double>(static_cast<const T*>(data)[index]); });
}

inline void store_element(DType dtype, void* data, int64_t index, double value) {
  visit(dtype, [&]<typename T>(T) { static_cast<T*>(data)[index] = value_as<T>(value); });
}

/// `data`, moved on by that many elements.
inline const void* advanced(const void* data, int64_t elements, DType dtype) {
  return static_cast<const std::byte*>(data) + elements * size_of(dtype);
}

inline void* advanced(void* data, int64_t elements, DType dtype) {
  return static_cast<std::byte*>(data) + elements * size_of(dtype);
}

}  // namespace opgauge
