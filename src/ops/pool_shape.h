#pragma once

#include <string>
#include <string_view>

#include "ops/windows.h"

namespace opgauge {

enum class Reduce : uint8_t { kMax, kMin, kAvg, kSum };

/// What an index counts from: PyTorch's start of a channel's plane, or Composable Kernel's start of
/// the input in memory.
enum class IndexBase : uint8_t { kNone, kPlane, kTensor };

struct PoolShape : Windows {
  Reduce reduce = Reduce::kMax;
  bool ceil_mode = false;
  bool count_include_pad = true;
  bool propagates_nan = true;
  IndexBase index = IndexBase::kNone;
  DType in_type = DType::kFloat32;
  DType out_type = DType::kFloat32;
  DType compute_type = DType::kFloat32;
  DType index_type = DType::kInt32;

  /// Throws InputError, also for a window that misses the input.
  static PoolShape parse(std::string_view text, int rank, DType in_type);
  std::string text() const;
  Settings attributes() const;

  bool selects() const { return reduce == Reduce::kMax || reduce == Reduce::kMin; }
  bool has_index() const { return index != IndexBase::kNone; }

  /// One axis's factor of what output `o` is divided by.
  int64_t divisor(const WindowAxis& axis, int64_t o) const {
    if (reduce != Reduce::kAvg) return 1;
    return count_include_pad ? axis.padded_taps(o) : axis.taps(o).size();
  }
};

}  // namespace opgauge
