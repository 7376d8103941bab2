#include "kernels/cpu/thread_pool.h"

namespace opgauge::cpu {
namespace {

/// Yielding now and then lets threads that share a CPU make progress.
constexpr int kSpinsPerYield = 2048;
constexpr int kSpinsBeforeSleep = 128 * kSpinsPerYield;

void relax(int spins) {
  if (spins % kSpinsPerYield == 0) std::this_thread::yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("isb" : : : "memory");
#endif
}

}  // namespace

ThreadPool::ThreadPool(int threads) : helpers_(threads - 1) {
  int index = 0;
  for (Helper& helper : helpers_) helper.thread = std::thread(serve, std::ref(helper), ++index);
}

ThreadPool::~ThreadPool() {
  for (Helper& helper : helpers_) order(helper, nullptr, nullptr);
  for (Helper& helper : helpers_) helper.thread.join();
}

void ThreadPool::dispatch(int count, const void* task, Function function) {
  for (int i = 0; i < count - 1; ++i) order(helpers_[i], task, function);
  function(task, 0);
  for (int i = 0; i < count - 1; ++i) {
    const Helper& helper = helpers_[i];
    const uint32_t ticket = helper.ordered.load(std::memory_order_relaxed);
    for (int spins = 1; helper.finished.load(std::memory_order_acquire) != ticket;
         spins = spins % kSpinsPerYield + 1) {
      relax(spins);
    }
  }
}

void ThreadPool::order(Helper& helper, const void* task, Function function) {
  helper.task = task;
  helper.function = function;
  ++helper.ordered;
  helper.ordered.notify_one();
}

void ThreadPool::serve(Helper& helper, int index) {
  for (uint32_t done = 0;;) {
    for (int spins = 1; helper.ordered.load(std::memory_order_acquire) == done; ++spins) {
      if (spins < kSpinsBeforeSleep) {
        relax(spins);
      } else {
        helper.ordered.wait(done);
      }
    }
    if (helper.function == nullptr) return;
    helper.function(helper.task, index);
    helper.finished.store(++done, std::memory_order_release);
  }
}

}  // namespace opgauge::cpu
