#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tensile/hardware.h"

namespace opgauge::tensile {

/// A version of TensileLite or Tensile. One unknown name stops a whole run, so only the parameters
/// listed here are ever written for it. Lists of names are between spaces.
struct Target {
  std::string_view name;
  Isa newest_isa;
  std::string_view parameters;  ///< TensileLite's name, or "TensileLite's=its own".
  std::string_view types;       ///< Each "input/dest/compute"; "8" is any 8-bit float.
  std::string_view stream_k_types;
  std::string_view activations = " none relu gelu dgelu sigmoid silu ";
  bool is_rocblas = false;
  bool has_ductile = false;
  bool stream_k_takes_bias = true;
  bool marks_fnuz = false;  ///< It calls gfx942's F8 "F8N".

  /// From this architecture on, Stream-K takes any count of waves, and a second LDS buffer that
  /// would not fit at a power of two comes right after the first.
  std::optional<Isa> later_kernels_from;

  /// What it calls a parameter of TensileLite, if it has it.
  std::optional<std::string_view> spelling_of(std::string_view parameter) const;

  std::string spelling_of(Type type, const Architecture& architecture) const;
  bool has_stream_k_for(const ProblemType& type) const;

  /// Why it has no kernels of this type on this architecture; empty if it has.
  std::string objection_to(const ProblemType& type, const Architecture& architecture) const;
};

/// The hipBLASLt ones come first, oldest first.
std::span<const Target> targets();

/// Throws InputError.
const Target& target_named(std::string_view name);

/// What kernels are generated for.
struct Platform {
  Gpu gpu;
  const Target* target;

  const Architecture& architecture() const { return *gpu.architecture; }

  bool has_later_kernels() const {
    return target->later_kernels_from && *target->later_kernels_from <= architecture().isa;
  }
};

}  // namespace opgauge::tensile
