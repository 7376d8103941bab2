#include "tensile/kernel.h"

#include <gtest/gtest.h>

// The rules by which TensileLite and Tensile refuse a kernel, when they check it or generate it.

namespace opgauge::tensile {
namespace {

using enum Type;

ProblemType gemm(Type input, std::string_view transposes) {
  ProblemType type = problem_type_of(input, {}, {});
  type.transposes = {transposes[0], transposes[1]};
  return type;
}

Platform platform(std::string_view gpu, std::string_view target) {
  return {gpu_named(gpu), &target_named(target)};
}

const Platform kOld = platform("gfx942", "hipblaslt-0.12");
const Platform kNew = platform("gfx950", "tensilelite-2025");
const Platform kRocblas = platform("gfx942", "tensile-4.44");

Kernel kernel(int k, std::array<int, 2> wave_tile, std::array<int, 2> waves, int depth_u) {
  return {.mi = {{16, 16, k, 1}, 1, wave_tile, waves}, .depth_u = depth_u};
}

TEST(TensileKernel, ASecondBufferStartsAtAPowerOfTwo) {
  Kernel small = kernel(16, {1, 1}, {1, 4}, 32);
  EXPECT_EQ(footprint_of(small, gemm(kB, "TN"), kOld).lds_bytes, 5504);
  small.one_lds_buffer = false;
  EXPECT_EQ(footprint_of(small, gemm(kB, "TN"), kOld).lds_bytes, 13696);
}

TEST(TensileKernel, ATileThatFillsLdsLosesItsPadding) {
  const Kernel full = kernel(16, {8, 8}, {2, 2}, 64);
  EXPECT_EQ(footprint_of(full, gemm(kH, "TN"), kOld).fault, Fault::kLds);
  const FittedKernel result = fitted(full, gemm(kH, "TN"), kOld);
  EXPECT_FALSE(result.kernel.is_padded);
  EXPECT_EQ(result.footprint.lds_bytes, 65536);
}

TEST(TensileKernel, ALocalSplitNeedsDepthAndNarrowReads) {
  Kernel split = kernel(16, {1, 1}, {1, 1}, 32);
  split.lsu = 4;
  EXPECT_EQ(fitted(split, gemm(kB, "TN"), kOld).footprint.fault, Fault::kDepthTooSmall);
  split.depth_u = 64;
  EXPECT_EQ(footprint_of(split, gemm(kB, "TN"), kOld).fault, Fault::kLocalRead);
  EXPECT_EQ(fitted(split, gemm(kB, "TN"), kOld).footprint.local_read_width, 4);
  split.mi.instruction.k = 4;
  EXPECT_EQ(fitted(split, gemm(kD, "TN"), kOld).footprint.fault, Fault::kLocalSplit);
}

TEST(TensileKernel, LargeTilesNeedTheAccumulatorFile) {
  Kernel large = kernel(16, {8, 8}, {2, 2}, 32);
  large.arch_vgpr = true;
  EXPECT_EQ(fitted(large, gemm(kB, "TN"), kOld).footprint.fault, Fault::kRegisters);
  EXPECT_EQ(footprint_of(kernel(16, {12, 8}, {2, 2}, 32), gemm(kB, "TN"), kOld).fault,
            Fault::kNone);
}

TEST(TensileKernel, OneWaveWithManyLoadsRunsOutOfRegisters) {
  EXPECT_EQ(fitted(kernel(4, {1, 3}, {1, 1}, 64), gemm(kD, "TN"), kOld).footprint.fault,
            Fault::kRegisters);
  EXPECT_EQ(fitted(kernel(8, {7, 1}, {1, 1}, 64), gemm(kX, "TT"), kOld).footprint.fault,
            Fault::kRegisters);
}

TEST(TensileKernel, OnlyLargeWaveTilesAreUnclustered) {
  EXPECT_FALSE(
      fitted(kernel(16, {8, 7}, {2, 2}, 64), gemm(kH, "NT"), kOld).kernel.clusters_local_reads);
  EXPECT_TRUE(
      fitted(kernel(32, {1, 2}, {2, 2}, 512), gemm(kF8, "NN"), kOld).kernel.clusters_local_reads);
}

TEST(TensileKernel, OnlyLaterVersionsHaveStreamKForTwoWaves) {
  Kernel two_waves = kernel(16, {1, 1}, {1, 2}, 64);
  two_waves.stream_k = true;
  EXPECT_EQ(footprint_of(two_waves, gemm(kB, "TN"), kOld).fault, Fault::kStreamK);
  EXPECT_EQ(footprint_of(two_waves, gemm(kB, "TN"), kNew).fault, Fault::kNone);
  const Platform unseen = platform("gfx942", "tensilelite-ductile");
  EXPECT_EQ(footprint_of(two_waves, gemm(kB, "TN"), unseen).fault, Fault::kStreamK);
}

TEST(TensileKernel, DoublesHaveNoSmallInstruction) {
  const Kernel small{.mi = {{4, 4, 4, 4}, 1, {4, 8}, {2, 2}}, .depth_u = 8};
  EXPECT_EQ(footprint_of(small, gemm(kD, "NN"), kOld).fault, Fault::kInstruction);
}

TEST(TensileKernel, EmulationHasOneDepthAndNoVectors) {
  EXPECT_EQ(fitted(kernel(16, {1, 1}, {2, 2}, 32), gemm(kX, "NN"), kNew).footprint.fault,
            Fault::kEmulation);
  EXPECT_TRUE(fitted(kernel(16, {2, 2}, {2, 2}, 16), gemm(kX, "NN"), kNew).kernel.narrows_vectors);
}

TEST(TensileKernel, RocblasLoadsWholeRegisters) {
  const Kernel shallow = kernel(16, {1, 1}, {1, 4}, 16);
  EXPECT_EQ(fitted(shallow, gemm(kB, "NN"), kOld).footprint.fault, Fault::kNone);
  EXPECT_EQ(fitted(shallow, gemm(kB, "NN"), kRocblas).footprint.fault, Fault::kLoadSplit);
}

}  // namespace
}  // namespace opgauge::tensile
