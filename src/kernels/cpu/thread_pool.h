#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace opgauge::cpu {

/// Threads that spin between tasks, since a wake-up costs more than a small kernel. After a few
/// idle milliseconds they sleep. The caller is thread 0.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return static_cast<int>(helpers_.size()) + 1; }

  /// Calls task(0) ... task(count - 1), each on the thread of that number, and waits for all.
  template <typename Task>
  void run(int count, const Task& task) {
    if (count == 1) return task(0);
    dispatch(count, &task,
             [](const void* own, int index) { (*static_cast<const Task*>(own))(index); });
  }

 private:
  using Function = void (*)(const void*, int);

  /// The order and the answer lie on cache lines of their own.
  struct Helper {
    alignas(128) std::atomic<uint32_t> ordered{0};
    Function function = nullptr;  ///< Null asks the thread to end.
    const void* task = nullptr;
    alignas(128) std::atomic<uint32_t> finished{0};
    std::thread thread;
  };

  void dispatch(int count, const void* task, Function function);
  static void order(Helper& helper, const void* task, Function function);
  static void serve(Helper& helper, int index);

  std::vector<Helper> helpers_;
};

}  // namespace opgauge::cpu
