#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "compiled_check.h"

namespace opgauge::cuda {
namespace {

using enum DType;
using testing::HasSubstr;
using testing::Not;

class WithNvrtc : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    try {
      nvrtc();
    } catch (const InputError& missing) {
      GTEST_SKIP() << missing.what();
    }
  }

  static Case on_card(const char* op, const std::string& shape, DType dtype,
                      const std::string& parameters = "") {
    return case_of(op, shape, dtype, parameters, GetParam() == 80 ? kA100 : kH100);
  }

  static void expect_fit(const char* op, const std::string& shape, DType dtype,
                         const std::string& parameters) {
    const Case one = on_card(op, shape, dtype, parameters);
    EXPECT_EQ(Build(one).fault(), "") << one.text();
  }
};

TEST_P(WithNvrtc, EveryAddFitsWithNoSpills) {
  for (const Instance& instance : all_instances("add", kFloat32)) {
    expect_fit("add", "4096x4096", kFloat32, named(instance));
  }
  for (const Instance& instance : all_instances("add", kFloat16)) {
    expect_fit("add", "8x128x768+768", kFloat16, named(instance));
    expect_fit("add", "9x2047x7x7+2047x1x1", kBFloat16, named(instance) + ",threads=512");
  }
}

TEST_P(WithNvrtc, EveryPoolingFitsWithNoSpills) {
  const std::array<std::pair<const char*, const char*>, 5> problems{{
      {"pool2d", "n=8,c=64,h=128,w=128,window=3,stride=2,pad=1"},
      {"pool3d", "c=64,d=16,h=56,w=56,window=3,stride=2,pad=1,index=tensor,layout=ndhwc"},
      {"pool2d", "c=64,h=64,w=64,window=5,stride=1,pad=2,reduce=avg,count_include_pad=0"},
      {"pool2d", "n=8,c=2048,h=17,w=17,window=17,reduce=avg,layout=nhwc"},
      {"pool3d", "c=7,d=16,h=64,w=64,window=3,stride=2,pad=2,dilation=2,index=1,index_type=int64"},
  }};
  size_t turn = GetParam() / 10;
  for (const DType dtype : kPoolTypes) {
    for (const Instance& instance : all_instances("pool2d", dtype)) {
      const auto [op, shape] = problems.at(turn++ % problems.size());
      expect_fit(op, shape, dtype, named(instance));
    }
  }
  // This spilled while ten of its rows were read at once.
  expect_fit("pool2d", "n=8,c=96,h=32,w=32,window=13,stride=1,pad=6", kBFloat16, "");
}

// The second of each pair takes the most registers: ragged edges, narrow copies, and a loop over
// tiles.
TEST_P(WithNvrtc, EveryTensorCoreMatmulFitsWithNoSpills) {
  for (const Instance& instance : all_instances("matmul", kFloat16)) {
    expect_fit("matmul", "4096", kBFloat16, named(instance) + ",split_k=1,stream_k=0");
    expect_fit("matmul", "1001x1002x1004,trans=TT,bias=1", kFloat16,
               named(instance) + ",stream_k=1");
  }
  // These spilled while all of a tile's partial sums were fetched at once.
  expect_fit("matmul", "1000x1000x1000,trans=NT,bias=1", kFloat16,
             "instance=mma_128x256,split_k=3");
  expect_fit("matmul", "1001x1003x1005,bias=1", kFloat16, "instance=mma_128x256,stream_k=1");
  // And this while each copy of four bytes kept an address of its own.
  expect_fit("matmul", "3824x4968x378,trans=NT", kBFloat16, "instance=mma_128x128,stream_k=0");
}

TEST_P(WithNvrtc, EveryFloat32MatmulFitsWithNoSpills) {
  for (const Instance& instance : all_instances("matmul", kFloat32)) {
    expect_fit("matmul", "4096", kFloat32, named(instance) + ",split_k=1,stream_k=0");
    expect_fit("matmul", "1001x1002x1003,trans=TT,bias=1", kFloat32,
               named(instance) + ",stream_k=1");
  }
}

TEST_P(WithNvrtc, GivesTheCompilersWords) {
  const Compiled compiled = nvrtc().compile({"int broken = ;", {}, "broken"}, GetParam());
  EXPECT_EQ(compiled.cubin, "");
  EXPECT_THAT(compiled.log, HasSubstr("broken.cu(1): error"));
}

TEST_P(WithNvrtc, ReportsSpills) {
  Program program = on_card("matmul", "256", kFloat16, "instance=mma_128x128").launch().program;
  const std::string_view bounds = "KERNEL(THREADS, 1)";
  program.source.replace(program.source.find(bounds), bounds.size(), "KERNEL(THREADS, 4)");
  const Resources resources = Resources::from_log(nvrtc().compile(program, GetParam()).log);
  EXPECT_EQ(resources.registers, 128);
  EXPECT_GT(resources.spill_bytes, 0);
  EXPECT_GT(resources.stack_bytes, 0);
}

class Disassembly : public WithNvrtc {
 protected:
  void SetUp() override {
    if (disassembler().empty()) GTEST_SKIP() << "nvdisasm is not installed";
    WithNvrtc::SetUp();
  }

  /// The instructions whose names start so.
  static int count(const std::string& code, const std::string& start) {
    int found = 0;
    for (size_t at = 0; (at = code.find(" " + start, at)) != std::string::npos; ++at) ++found;
    return found;
  }

  /// Every load and store of global memory moves 16 bytes.
  static void expect_wide(const Case& one, const char* load) {
    const std::string code = Build(one).disassembly();
    EXPECT_GT(count(code, load), 0) << one.text();
    EXPECT_EQ(count(code, load), count(code, "LDG.") + count(code, "LDGSTS")) << one.text();
    EXPECT_GT(count(code, "STG.E.128"), 0) << one.text();
    EXPECT_EQ(count(code, "STG.E.128"), count(code, "STG")) << one.text();
  }
};

constexpr const char* kWideCopy = "LDGSTS.E.BYPASS.LTC128B.128";

TEST_P(Disassembly, TensorCoreMatmulHasOneMatrixInstructionForEachPatch) {
  for (const Instance& instance : all_instances("matmul", kBFloat16)) {
    const Case one =
        on_card("matmul", "4096", kBFloat16, named(instance) + ",split_k=1,stream_k=0");
    const Build build(one);
    const auto size = [&](const char* name) { return std::stoi(build.launch.parameters.at(name)); };
    const int down = size("block_m") / size("warps_m") / 16;
    const int across = size("block_n") / size("warps_n") / 16;
    const int slices = size("block_k") / 16;
    const std::string code = build.disassembly();
    SCOPED_TRACE(one.text());
    EXPECT_EQ(count(code, "HMMA.16816.F32.BF16"), slices * down * across * 2);
    EXPECT_EQ(count(code, "LDSM.16.M88.4"), (slices + 1) * down);
    EXPECT_EQ(count(code, "LDSM.16.MT88.4"), (slices + 1) * across);
    expect_wide(one, kWideCopy);
  }
  const std::string code =
      Build(on_card("matmul", "1024,trans=NT", kFloat16, "instance=mma_64x64")).disassembly();
  EXPECT_THAT(code, HasSubstr("HMMA.16816.F32 "));
  EXPECT_THAT(code, Not(HasSubstr("LDSM.16.MT88")));
}

TEST_P(Disassembly, Float32MatmulKeepsOffTheTensorCores) {
  const Case one = on_card("matmul", "4096", kFloat32, "instance=fma_128x128,split_k=1,stream_k=0");
  const std::string code = Build(one).disassembly();
  EXPECT_EQ(count(code, "HMMA"), 0);
  EXPECT_EQ(count(code, "FFMA"), 8 * 8 * 16);
  EXPECT_GE(count(code, "LDS.128"), (8 + 8) * 16 / 4);
  expect_wide(one, kWideCopy);
}

TEST_P(Disassembly, AddAndPoolingMoveSixteenBytesAtATime) {
  for (const Case& one : {
           on_card("add", "4096x4096", kFloat32),
           on_card("add", "8x128x768+768", kBFloat16),
           on_card("pool2d", "n=8,c=64,h=112,w=112,window=3,stride=2,pad=1,layout=nhwc", kFloat16),
           on_card("pool2d", "n=8,c=64,h=112,w=112,window=2,reduce=avg", kFloat32),
           on_card("pool3d", "c=64,d=32,h=32,w=32,window=2,index=1,layout=ndhwc", kBFloat16),
       }) {
    expect_wide(one, "LDG.E.128");
  }
}

std::string architecture(const testing::TestParamInfo<int>& test) {
  return fmt::format("sm_{}", test.param);
}

INSTANTIATE_TEST_SUITE_P(Cuda, WithNvrtc, testing::Values(80, 90), architecture);
INSTANTIATE_TEST_SUITE_P(Cuda, Disassembly, testing::Values(80, 90), architecture);

}  // namespace
}  // namespace opgauge::cuda
