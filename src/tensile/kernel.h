#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "tensile/targets.h"

// Which kernels TensileLite builds. The model holds for the fixed parameters of tuning_file.cpp.

namespace opgauge::tensile {

inline constexpr int kLongestWaveTile = 32;

/// Every parameter that changes a kernel's use of LDS or registers. Pairs are for A, then B.
struct Kernel {
  MatrixInstruction mi;
  int depth_u = 0;
  int lsu = 1;
  bool stream_k = false;
  bool one_lds_buffer = true;
  bool arch_vgpr = false;  ///< It accumulates in ordinary registers.

  // `fitted` changes these from TensileLite's defaults.
  bool clusters_local_reads = true;
  bool narrows_local_reads = false;
  bool narrows_vectors = false;
  bool is_padded = true;

  int threads() const { return kWaveThreads * mi.wave_count() * lsu; }

  /// Instructions along K in one pass of the loop.
  int steps() const { return depth_u / lsu / mi.instruction.k; }
};

enum class Fault : uint8_t {
  kNone,
  kInstruction,
  kStreamK,
  kDepthTooSmall,
  kLoadSplit,
  kLocalSplit,
  kLocalRead,
  kPadding,
  kEmulation,
  kLds,
  kRegisters,
};

std::string_view name_of(Fault fault);

/// How one operand travels from memory through LDS to registers. Widths are in elements.
struct OperandLayout {
  int load_width = 1;
  int vector_width = 1;
  int pad = 0;
  int pad_interval_bytes = 0;
};

struct Footprint {
  Fault fault = Fault::kNone;
  int lds_bytes = 0;
  int registers = 0;  ///< Ordinary vector registers of a thread.
  int local_read_width = 0;
  std::array<OperandLayout, 2> operands;
};

Footprint footprint_of(const Kernel& kernel, const ProblemType& type, const Platform& platform);

struct FittedKernel {
  Kernel kernel;
  Footprint footprint;
};

/// The kernel with the fewest adjustments that remove its fault, or with the fault that none does.
FittedKernel fitted(const Kernel& kernel, const ProblemType& type, const Platform& platform);

}  // namespace opgauge::tensile
