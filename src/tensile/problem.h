#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/tensile_terms.h"

namespace opgauge::tensile {

/// The 8-bit floats are in whichever format the architecture has.
enum class Type : uint8_t { kS, kD, kC, kZ, kH, kB, kI8, kI, kX, kF8, kB8, kF8B8, kB8F8 };

std::string_view name_of(Type type);
int bytes_of(Type type);
inline bool is_float8(Type type) { return type >= Type::kF8; }
inline bool is_complex(Type type) { return type == Type::kC || type == Type::kZ; }

/// By TensileLite's letters, hipBLASLt's "bf16_r" or a plain "bfloat16", in any letter case.
std::optional<Type> find_type(std::string_view name);

/// The same. Throws InputError.
Type type_named(std::string_view name);

/// How A (side 0) or B (side 1) lies in memory if nothing converts it on loading.
Type stored_as(Type input, int side);

/// What is fused after the product.
struct Epilogue {
  enum class Scale : uint8_t { kNone, kScalar, kVector };

  std::optional<Type> bias;
  char bias_source = 'D';
  std::string activation;  ///< Empty for none.
  Scale scale_ab = Scale::kNone;
  bool scales_cd = false;
  bool scales_alpha = false;
  bool keeps_e = false;
  bool is_gradient = false;

  auto operator<=>(const Epilogue&) const = default;
};

/// All that tells two GEMMs of one size apart: a kernel tuned for one never serves the other.
struct ProblemType {
  Type input = Type::kH;  ///< What the instruction consumes.
  std::array<Type, 2> stored{Type::kH, Type::kH};
  Type dest = Type::kH;
  Type compute = Type::kS;
  std::array<char, 2> transposes{'N', 'N'};  ///< N, T or, for a complex type, C.
  Epilogue epilogue;

  bool converts(int side) const { return stored[side] != stored_as(input, side); }

  /// Whether K is the contiguous dimension of A (side 0) or B (side 1).
  bool is_k_major(int side) const { return (transposes[side] == 'N') == (side == 1); }

  /// "F8BS_TN".
  std::string short_name() const;

  /// With the conversions and the epilogue: "HHS_TN B=F8 bias=H gelu".
  std::string name() const;

  auto operator<=>(const ProblemType&) const = default;
};

/// A type with what usually goes with `input`, where `dest` and `compute` are not given.
ProblemType problem_type_of(Type input, std::optional<Type> dest, std::optional<Type> compute);

/// N, T or C, in either case; C is T for a real type. Throws InputError.
char read_transpose(std::string_view text, Type input);

inline constexpr int64_t kLargestDimension = INT32_MAX;

struct Problem {
  ProblemType type;
  GemmSize size;
  int64_t calls = 1;
  std::optional<double> share;  ///< Of a profile's time, in place of the modelled one.
};

/// "[864, 448, 1, 928]".
std::string size_text(const GemmSize& size);

}  // namespace opgauge::tensile
