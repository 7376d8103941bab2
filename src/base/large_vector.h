#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace opgauge {

/// Reserves room, in huge pages if it is large: faulting in small ones takes longer than filling
/// them. Room that is never used takes no memory.
template <typename T>
void reserve_large(std::vector<T>& values, size_t count) {
  constexpr size_t kHugePage = 2 << 20;
  values.reserve(count);
  const size_t bytes = values.capacity() * sizeof(T);
  if (bytes < 2 * kHugePage) return;
  char* first = reinterpret_cast<char*>(values.data());
  const size_t skipped = -reinterpret_cast<uintptr_t>(first) % kHugePage;
  madvise(first + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

/// From now on, large blocks that are freed are used again instead of being faulted in afresh.
inline void keep_freed_memory() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

}  // namespace opgauge
