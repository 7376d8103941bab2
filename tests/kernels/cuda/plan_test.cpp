#include <gmock/gmock.h>

#include <set>

#include "base/error.h"
#include "cases.h"
#include "kernels/cuda/nvrtc.h"

namespace opgauge::cuda {
namespace {

using enum DType;
using testing::ElementsAre;
using testing::HasSubstr;

template <typename Act>
std::string error_of(const Act& act) {
  try {
    act();
    return "no error";
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<Case> random_cases() {
  Random random(4);
  std::vector<Case> cases;
  for (int i = 0; i < 60; ++i) {
    cases.push_back(random_add(random));
    cases.push_back(random_matmul(random));
    cases.push_back(random_pool(random, kPoolTypes.at(i % kPoolTypes.size())));
  }
  return cases;
}

TEST(CudaPlan, ItsParametersReproduceIt) {
  Random random(5);
  for (const Case& untuned : random_cases()) {
    for (Case one : {untuned, randomly_tuned(random, untuned)}) {
      const Launch launch = one.launch();
      one.request.parameters = launch.parameters;
      EXPECT_EQ(one.launch().program.macros, launch.program.macros) << one.text();
    }
  }
}

TEST(CudaPlan, EveryListedInstanceRunsAndTheDefaultIsFirst) {
  for (const Case& untuned : random_cases()) {
    const Settings chosen = untuned.launch().parameters;
    const auto instances = instances_of(untuned.op, untuned.shape, untuned.request);
    EXPECT_TRUE(std::ranges::includes(chosen, instances.at(0).parameters)) << untuned.text();
    for (const Instance& instance : instances) {
      Case one = untuned;
      one.request.parameters = settings_from(named(instance));
      EXPECT_TRUE(std::ranges::includes(one.launch().parameters, instance.parameters))
          << one.text();
    }
  }
}

TEST(CudaPlan, InstancesHaveDistinctNames) {
  for (const std::string_view op : native_operators()) {
    for (const DType dtype : {kFloat32, kFloat16}) {
      std::set<std::string> names;
      for (const Instance& instance : all_instances(op, dtype)) {
        EXPECT_TRUE(names.insert(instance.name()).second) << instance.name();
      }
    }
  }
}

TEST(CudaPlan, EveryMatmulInstanceFitsACardWithLittleSharedMemory) {
  constexpr Card kGamingCard{86, 82, 99 << 10};
  for (const DType dtype : {kFloat32, kBFloat16}) {
    for (const Instance& instance : all_instances("matmul", dtype)) {
      const Case one = case_of("matmul", "4096", dtype, named(instance), kGamingCard);
      EXPECT_LE(one.launch().shared_bytes, kGamingCard.shared_bytes);
    }
  }
}

TEST(CudaPlan, SharesKOnlyAsAsked) {
  const auto launch = [](const std::string& schedule) {
    return case_of("matmul", "2048x3072x4096", kFloat16, "instance=mma_128x128," + schedule)
        .launch();
  };
  constexpr int kTiles = 16 * 24;
  EXPECT_EQ(launch("split_k=1,stream_k=0").grid[0], kTiles);
  EXPECT_EQ(launch("split_k=1,stream_k=0").scratch_bytes, 0);
  EXPECT_EQ(launch("split_k=3").grid[0], 3 * kTiles);
  // The full wave and the part of one that come last are shared by a single wave.
  EXPECT_EQ(launch("stream_k=1").grid[0], kTiles - kTiles % 132);
  EXPECT_EQ(launch("stream_k=1").program.macros.at("PARTITION"), "384, 64, 252, 132");
}

TEST(CudaPlan, SplitsADeepProductWithFewTiles) {
  EXPECT_GT(case_of("matmul", "16x16x8192", kBFloat16).launch().grid[0], 8);
}

TEST(CudaPlan, RefusesWhatCannotRun) {
  const char* windows = "c=6,h=8,w=8,window=2,layout=nhwc";
  const std::vector<std::pair<Case, std::string>> refused{
      {case_of("conv2d", "", kFloat32), "conv2d has no native CUDA kernel"},
      {case_of("matmul", "64", kInt8), "no native CUDA kernel for int8"},
      {case_of("matmul", "64", kFloat64), "no native CUDA kernel for float64"},
      {case_of("add", "64", kFloat32, "", {75, 40, 64 << 10}), "this card has 7.5"},
      {case_of("add", "64", kFloat32, "vector=2"), "vectors"},
      {case_of("add", "64", kFloat32, "threads=96"), "must be a power of two, not 96"},
      {case_of("add", "2000000x1+1x2000000", kFloat32), "too large for a GPU"},
      {case_of("matmul", "64", kFloat16, "instance=fma_64x64"), "mma_64x64"},
      {case_of("matmul", "64", kFloat16, "split_k=2,stream_k=1"), "give one of them"},
      {case_of("matmul", "64", kFloat16, "block_m=16,warps_m=2"), "16x16 or more"},
      {case_of("matmul", "64", kFloat16, "block_m=256,block_n=256"), "registers"},
      {case_of("matmul", "4096", kFloat16, "instance=mma_128x256,block_k=128,stages=3"),
       "of shared memory, and the card has"},
      {case_of("matmul", "16384", kFloat16, "split_k=4"), "partial sums"},
      {case_of("pool2d", windows, kFloat32, "thread_m=4"), "must divide the 6 channels"},
      {case_of("pool2d", windows, kFloat32, "warp_m=8,warp_n=1"), "32 thread tiles or more"},
      {case_of("pool2d", windows, kFloat32, "block_m=32,warps_m=4"), "smaller than what its warps"},
  };
  for (const auto& one : refused) {
    EXPECT_THAT(error_of([&] { one.first.launch(); }), HasSubstr(one.second)) << one.first.text();
  }
}

TEST(CudaLaunch, TakesTheTensorsAndThenTheScratch) {
  const Launch launch = case_of("add", "64", kFloat16).launch();
  using Addresses = std::vector<uint64_t>;
  EXPECT_THAT(launch.arguments(Addresses{16, 32}, Addresses{48}, 0), ElementsAre(16, 32, 48, 0));
  EXPECT_THAT(error_of([&] { launch.arguments(Addresses{16, 34}, Addresses{48}, 0); }),
              HasSubstr("multiple of 16 bytes, not at 0x22"));
}

TEST(NvrtcLibrary, SaysWhyItCannotBeUsed) {
  const auto fail_with = [](const char* file) {
    setenv("OPGAUGE_NVRTC", file, 1);
    std::fputs(error_of([] { Nvrtc({}, 11); }).c_str(), stderr);
    _exit(0);
  };
  EXPECT_EXIT(fail_with("libm.so.6"), testing::ExitedWithCode(0), "cannot be loaded as NVRTC");
  EXPECT_EXIT(fail_with(""), testing::ExitedWithCode(0), "a driver for CUDA 12 or later");
}

}  // namespace
}  // namespace opgauge::cuda
