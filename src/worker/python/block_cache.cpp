// Preloaded into the user's interpreter, so that a function that returns a new tensor gets the
// memory of its last result, as a C plugin gets its output buffer.
//
// Keeping freed memory is not enough. glibc cuts an aligned block out of a larger one and gives the
// ends to others, so the freed block is too small for the next such request. Results then wander
// through a dozen places, each costing page faults at first and cache misses ever after.

#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void* __libc_memalign(size_t alignment, size_t size);
extern "C" void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

constexpr size_t kPage = 4096;
constexpr size_t kSmallest = 8 * kPage;
constexpr size_t kMostHeld = size_t{1} << 30;

/// The newest first. A thread that finds another in here goes to glibc, and so never waits.
std::array<void*, 16> kept;
std::atomic_flag in_use;

void* take(size_t size) {
  if (in_use.test_and_set(std::memory_order_acquire)) return nullptr;
  auto* const found = std::ranges::find_if(kept, [&](void* block) {
    return malloc_usable_size(block) - size < kPage;  // One that is too small wraps round.
  });
  void* block = found != kept.end() ? *found : nullptr;
  if (block != nullptr) *std::ranges::copy(found + 1, kept.end(), found).out = nullptr;
  // Before the heap grows, it gets back the oldest, if they add up to much.
  size_t held = 0;
  for (void*& other : kept) {
    held += block == nullptr ? malloc_usable_size(other) : 0;
    if (held > kMostHeld) __libc_free(std::exchange(other, nullptr));
  }
  in_use.clear(std::memory_order_release);
  return block;
}

/// Returns the block that there is no room for, if any.
void* keep(void* block) {
  if (in_use.test_and_set(std::memory_order_acquire)) return block;
  void* oldest = kept.back();
  std::ranges::copy_backward(kept.begin(), kept.end() - 1, kept.end());
  kept.front() = block;
  in_use.clear(std::memory_order_release);
  return oldest;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((visibility("default"))) int posix_memalign(void** result,
                                                                     size_t alignment,
                                                                     size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  const bool is_large = size >= kSmallest && alignment <= kPage;
  void* block = is_large ? take(size) : nullptr;
  if (block == nullptr) block = __libc_memalign(is_large ? kPage : alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

extern "C" __attribute__((visibility("default"))) void free(void* block) noexcept {
  const bool is_large =
      reinterpret_cast<uintptr_t>(block) % kPage == 0 && malloc_usable_size(block) >= kSmallest;
  __libc_free(is_large ? keep(block) : block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
