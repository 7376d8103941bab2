#include "kernels/cpu/thread_pool.h"

#include <gtest/gtest.h>

namespace opgauge::cpu {
namespace {

TEST(ThreadPool, RunsEachIndexOnceAndWaitsForAll) {
  ThreadPool pool(4);
  std::vector<int> calls(4);
  for (int round = 0; round < 400; ++round)
    pool.run(1 + round % 4, [&](int index) { ++calls[index]; });
  EXPECT_EQ(calls, (std::vector{400, 300, 200, 100}));
}

TEST(ThreadPool, WakesThreadsThatFellAsleep) {
  ThreadPool pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::vector<std::thread::id> ids(2);
  pool.run(2, [&](int index) { ids[index] = std::this_thread::get_id(); });
  EXPECT_EQ(ids[0], std::this_thread::get_id());
  EXPECT_NE(ids[1], ids[0]);
  EXPECT_NE(ids[1], std::thread::id());
}

}  // namespace
}  // namespace opgauge::cpu
