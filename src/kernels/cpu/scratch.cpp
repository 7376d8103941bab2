#include "kernels/cpu/scratch.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

#include "base/arithmetic.h"

namespace opgauge::cpu {

Scratch::Scratch(int64_t elements, DType dtype) : dtype_(dtype) {
  // A block meant to fill part of the L2 cache spreads evenly over its sets only on a huge page.
  constexpr int64_t kHugePage = 2 << 20;
  constexpr int64_t kWorthHugePage = 96 << 10;
  if (elements == 0) return;
  const int64_t wanted = elements * size_of(dtype);
  const int64_t alignment = wanted >= kWorthHugePage ? kHugePage : 4096;
  const int64_t bytes = round_up(wanted, alignment);
  data_.reset(std::aligned_alloc(alignment, bytes));
  if (!data_) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(data_.get(), bytes, MADV_HUGEPAGE);
  std::memset(data_.get(), 0, wanted);
}

}  // namespace opgauge::cpu
