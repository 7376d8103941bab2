#pragma once

#include <cstdint>

namespace opgauge::cuda {

/// What planning needs to know of a GPU.
struct Card {
  int capability = 0;  ///< 90 for compute capability 9.0.
  int multiprocessors = 0;
  int64_t shared_bytes = 0;  ///< The most that one block may opt in to.
};

inline constexpr Card kA100{80, 108, 163 << 10};
inline constexpr Card kH100{90, 132, 227 << 10};

inline constexpr int kWarpSize = 32;
inline constexpr int kWidestAccess = 16;     ///< In bytes.
inline constexpr int kMostThreads = 1024;    ///< In a block.
inline constexpr int kRegisters = 64 << 10;  ///< In a multiprocessor.

}  // namespace opgauge::cuda
