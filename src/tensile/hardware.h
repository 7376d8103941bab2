#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tensile/problem.h"

namespace opgauge::tensile {

enum class Isa : uint8_t { kGfx90a, kGfx942, kGfx950 };

inline constexpr int kWaveThreads = 64;
inline constexpr int kSimdsPerCu = 4;

/// Vector registers of a thread; it has as many again for accumulators only.
inline constexpr int kVectorRegisters = 256;

struct Architecture {
  Isa isa;
  std::string_view name;
  int lds_bytes;
  double clock_ghz;
  bool has_fnuz_float8;
  std::string_view schedule_name;
  std::string_view device_names;
};

struct Gpu {
  const Architecture* architecture;
  int compute_units;
  int chiplets;
  double memory_bytes;

  /// A GPU of this architecture with so many compute units, as far as one is known.
  Gpu with_compute_units(int count) const;
};

/// By its own name, such as "MI300A", or its architecture's, which stands for the largest.
std::optional<Gpu> find_gpu(std::string_view name);

/// The same. Throws InputError.
Gpu gpu_named(std::string_view name);

/// The one that a file is named after: "config_gfx950.yaml". None if it names two.
std::optional<Gpu> gpu_in_file_name(std::string_view path);

struct TimedInstruction {
  Instruction instruction;
  int cycles;  ///< On one SIMD.

  double multiply_adds_per_cu_cycle() const;
};

/// Every instruction that the architecture has for a type.
std::vector<TimedInstruction> instructions_for(Isa isa, Type input);

/// The fastest of 16 x 16 and of 32 x 32: all but a few shipped kernels use one of those.
std::vector<TimedInstruction> usual_instructions_for(Isa isa, Type input);

}  // namespace opgauge::tensile
