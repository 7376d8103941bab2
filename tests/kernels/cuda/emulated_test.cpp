#include <fmt/core.h>
#include <gmock/gmock.h>

#include "emulated_check.h"

namespace opgauge::cuda {
namespace {

using enum DType;
using testing::HasSubstr;

TEST(EmulatedAdd, EveryInstanceIsRight) {
  for (const DType dtype : {kFloat32, kFloat16, kBFloat16}) {
    for (const Instance& instance : all_instances("add", dtype)) {
      EXPECT_EQ(check_emulated(case_of("add", "97x191", dtype, named(instance))), "");
    }
  }
}

TEST(EmulatedAdd, BroadcastsAndEndsAnywhere) {
  for (const char* shape :
       {"1", "7", "1025", "2048", "1+300", "5x64+64", "6x7x7+6x1x1", "9x1+1x16"}) {
    EXPECT_EQ(check_emulated(case_of("add", shape, kFloat16)), "");
  }
  Random random(1);
  for (int i = 0; i < 12; ++i) {
    EXPECT_EQ(check_emulated(randomly_tuned(random, random_add(random))), "");
  }
}

TEST(EmulatedPool, EveryInstanceIsRight) {
  Random random(2);
  for (const DType dtype : kPoolTypes) {
    for (const Instance& instance : all_instances("pool2d", dtype)) {
      Case one = random_pool(random, dtype, std::stoi(instance.parameters.at("thread_m")));
      one.request.parameters = settings_from(named(instance));
      EXPECT_EQ(check_emulated(one), "");
    }
  }
}

TEST(EmulatedPool, IsRightOnTheUsualWindows) {
  for (const char* layout : {",layout=nchw", ",layout=nhwc"}) {
    for (const char* shape :
         {"c=8,h=9,w=32,window=3,stride=2,pad=1,index=1",
          "c=8,h=6,w=16,window=3,stride=1,pad=1,reduce=avg,count_include_pad=0",
          "n=2,c=16,h=8,w=16,window=2,reduce=avg", "n=3,c=24,h=7,w=7,window=7,reduce=avg",
          "c=8,h=48,w=50,window=48x50,index=tensor"}) {
      EXPECT_EQ(check_emulated(case_of("pool2d", std::string(shape) + layout, kFloat16)), "");
    }
  }
  EXPECT_EQ(check_emulated(case_of("pool3d", "c=3,d=3,h=4,w=5,window=3x4x5,index=1", kFloat32)),
            "");
}

TEST(EmulatedPool, TakesComposableKernelsBlockShapes) {
  for (const char* tiles :
       {"block_m=128,block_n=1,warps_m=1,warps_n=1,warp_m=128,warp_n=1,thread_m=2,thread_n=1",
        "block_m=256,block_n=2,warps_m=1,warps_n=1,warp_m=128,warp_n=1,thread_m=4,thread_n=1",
        "block_m=64,block_n=32,warps_m=2,warps_n=2,warp_m=16,warp_n=8,thread_m=2,thread_n=2",
        "block_m=4,block_n=128,warps_m=1,warps_n=1,warp_m=2,warp_n=128,thread_m=1,thread_n=4"}) {
    for (const char* layout : {",layout=ncdhw", ",layout=ndhwc"}) {
      const std::string shape = "c=4,d=5,h=6,w=7,window=3x4x3,stride=2,pad=1,index=tensor";
      EXPECT_EQ(check_emulated(case_of("pool3d", shape + layout, kFloat16, tiles)), "");
    }
  }
}

TEST(EmulatedMatmul, EveryInstanceIsRight) {
  int turn = 0;
  for (const DType dtype : {kFloat32, kFloat16, kBFloat16}) {
    for (const Instance& instance : all_instances("matmul", dtype)) {
      ++turn;
      const std::string shape = fmt::format(
          "{}x{}x{},trans={},bias={}", std::stoi(instance.parameters.at("block_m")) + 8,
          std::stoi(instance.parameters.at("block_n")) + 24, dtype == kFloat32 ? 76 : 328,
          std::array{"NN", "NT", "TN", "TT", "NT"}.at(turn % 5), turn % 2);
      const char* schedule = std::array{",split_k=1,stream_k=0", ",split_k=2", ",stream_k=1"}.at(
          (turn + turn / 12) % 3);
      EXPECT_EQ(
          check_emulated(case_of("matmul", shape, dtype, named(instance) + schedule, kTinyCard)),
          "");
    }
  }
}

TEST(EmulatedMatmul, IsRightAtEverySizeAndAlignment) {
  for (const char* shape :
       {"1x1x1", "1x200x96,trans=NT", "200x1x33", "16x16x2048", "64x64x64,batch=3"}) {
    for (const DType dtype : {kFloat32, kBFloat16}) {
      EXPECT_EQ(check_emulated(case_of("matmul", shape, dtype)), "");
    }
  }
  EXPECT_EQ(check_emulated(case_of("matmul", "16x16x8192", kFloat16, "split_k=1,stream_k=0")), "");
  Random random(3);
  for (int i = 0; i < 30; ++i) {
    EXPECT_EQ(check_emulated(randomly_tuned(random, random_matmul(random))), "");
  }
}

TEST(EmulatedMatmul, StreamKSharesOnlyTheLastWaves) {
  const Case one = case_of("matmul", "72x40x200,batch=2,bias=1", kFloat16,
                           "instance=mma_16x32,block_k=32,group=3,stream_k=3", kTinyCard);
  EXPECT_EQ(one.launch().grid[0], 15);
  EXPECT_EQ(check_emulated(one), "");
  Case longer = one;
  longer.request.parameters = settings_from("instance=mma_16x16,group=3,stream_k=4");
  longer.shape = "72x72x200,batch=2";
  EXPECT_EQ(longer.launch().grid[0], 20 + 20);
  EXPECT_EQ(check_emulated(longer), "");
}

TEST(EmulatedKernels, ReachPastTwoToThe31Elements) {
  for (const Case& one : {
           case_of("add", "4294967311", kFloat16),
           case_of("add", "70001x1+1x70003", kFloat16),
           case_of("pool2d", "n=5,c=1024,h=1024,w=1024,window=3,stride=2,pad=1", kFloat16),
           case_of("pool2d",
                   "c=8,h=70000,w=70000,window=2,layout=nhwc,index=tensor,index_type=int64",
                   kFloat8E4M3),
           case_of("pool2d", "c=1,h=50000,w=50000,window=2,stride=1,index=1,index_type=int64",
                   kFloat8E5M2, "block_m=1,warps_m=1,warp_m=1,warp_n=32"),
           case_of("matmul", "70000x70000x8", kBFloat16, "instance=mma_32x32"),
           case_of("matmul", "40000000x8x72,trans=TN", kFloat16, "instance=mma_16x16,stream_k=0"),
           case_of("matmul", "3x40000000x64,trans=NT,bias=1", kFloat32,
                   "instance=fma_4x32,stream_k=0"),
           case_of("matmul", "1x1x1,batch=2500000000", kFloat16, "instance=mma_16x16"),
       }) {
    EXPECT_EQ(check_last_blocks(one, 2), "");
  }
}

/// What the checks say once the source is broken so.
std::string after_change(std::string_view from, std::string_view to) {
  const Case one =
      case_of("matmul", "40x40x200", kFloat16, "instance=mma_32x32,stages=3,split_k=2");
  Launch launch = one.launch();
  launch.program.source.replace(launch.program.source.find(from), from.size(), to);
  return check_emulated(one, launch);
}

TEST(Emulator, CatchesBrokenKernels) {
  EXPECT_THAT(after_change("wait_for_copies<STAGES - 2>", "wait_for_copies<STAGES - 1>"),
              HasSubstr("nobody has waited for"));
  EXPECT_THAT(after_change("barrier();\n        writing", "writing"),
              HasSubstr("since the last barrier"));
  EXPECT_THAT(after_change("barrier();\n  auto* counters", "auto* counters"),
              HasSubstr("signals before a barrier"));
  EXPECT_THAT(after_change("across(at) < room", "true"), HasSubstr("reads outside the inputs"));
  EXPECT_THAT(after_change("(line / kChunk) * kChunk", "1"), HasSubstr("bank conflict"));
  EXPECT_THAT(after_change("is_a == runs_along_k", "is_a"), HasSubstr(", not "));
  EXPECT_THAT(after_change("last - first)", "last - first + 1)"), HasSubstr("exactly once"));
}

}  // namespace
}  // namespace opgauge::cuda
