#include <gmock/gmock.h>

#include <limits>

#include "base/error.h"
#include "support/outputs.h"
#include "tensor/random_fill.h"

namespace opgauge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

void expect_outputs(const std::string& op, const std::string& shape,
                    const std::vector<std::vector<float>>& inputs, const Outputs& right) {
  for (const auto& [name, outputs] : all_answers(op, shape, inputs)) {
    ASSERT_EQ(outputs.size(), right.size());
    for (size_t i = 0; i < right.size(); ++i) {
      EXPECT_THAT(outputs[i], testing::Pointwise(testing::NanSensitiveDoubleNear(1e-6), right[i]))
          << name << " on " << shape;
    }
  }
}

Signature signature_of(const char* op, const std::string& shape, DType dtype = DType::kFloat32) {
  return make_problem(find_operator(op), shape, dtype)->signature();
}

TEST(Pool, TheMaxOfOnlyMinusInfinityIsThatAtTheFirstTap) {
  expect_outputs("pool2d", "c=1,h=2,w=2,window=2,index=1", {std::vector(4, -kInfinity)},
                 {{-kInfinity}, {0}});
  expect_outputs("pool2d", "c=1,h=1,w=3,window=1x2,pad=0x1,reduce=min,index=1",
                 {std::vector(3, kInfinity)}, {{kInfinity, kInfinity}, {0, 1}});
}

TEST(Pool, RefusesAWindowThatMissesTheInput) {
  EXPECT_THAT(
      [] { signature_of("pool2d", "c=1,h=1,w=4,window=3,dilation=2,pad=1,stride=6,ceil_mode=1"); },
      ThrowsMessage<InputError>(HasSubstr("along h the window of output 0 misses the input")));
  for (const char* shape :
       {"c=1,h=4,w=4,window=2,pad_left=2", "c=1,h=4,w=4,window=2,pad_right=2",
        "c=1,h=9,w=2,window=2,stride=1,dilation=3,pad_left=0x3,pad_right=0x3"}) {
    EXPECT_THAT([&] { signature_of("pool2d", shape); },
                ThrowsMessage<InputError>(HasSubstr("misses the input")));
  }
}

TEST(Pool, CeilModesOverhangIsNoPadding) {
  expect_outputs("pool2d", "c=1,h=1,w=5,window=1x2,reduce=avg,ceil_mode=1", {{1, 2, 3, 4, 5}},
                 {{1.5, 3.5, 5}});
  const std::string padded = "c=1,h=1,w=4,window=1x3,stride=2,pad=0x1,ceil_mode=1,reduce=";
  expect_outputs("pool2d", padded + "avg", {{1, 2, 3, 4}}, {{1, 3, 2}});
  expect_outputs("pool2d", padded + "avg,count_include_pad=0", {{1, 2, 3, 4}}, {{1.5, 3, 4}});
  expect_outputs("pool2d", padded + "sum", {{1, 2, 3, 4}}, {{3, 9, 4}});
}

TEST(Pool, CeilModeAddsNoWindowThatStartsInThePadding) {
  EXPECT_THAT(
      signature_of("pool2d", "c=1,h=17,w=17,window=2,stride=2,pad=1,ceil_mode=1").outputs[0].shape,
      ElementsAre(1, 1, 9, 9));
}

TEST(Pool, TheLastNanWinsUnlessNoneMay) {
  const std::vector<float> x{1, kNan, 7, kNan, kNan, kNan, kNan, kNan};
  expect_outputs("pool2d", "c=1,h=1,w=8,window=1x4,index=1", {x}, {{kNan, kNan}, {3, 7}});
  expect_outputs("pool2d", "c=1,h=1,w=8,window=1x4,index=1,nan=0", {x}, {{7, -kInfinity}, {2, 4}});
}

TEST(Pool, TheWholeTensorIndexIsTheOffsetInMemory) {
  const std::vector<float> x{1, 8, 3, 4, 9, 6, 9, 7};
  const std::string shape = "n=2,c=2,h=1,w=2,window=1x2,index=tensor";
  expect_outputs("pool2d", shape + ",layout=nhwc", {x}, {{3, 8, 9, 7}, {2, 1, 4, 7}});
  expect_outputs("pool2d", shape + ",index_type=int64", {x}, {{8, 4, 9, 9}, {1, 3, 4, 6}});
}

TEST(Pool, CountsAsComposableKernelDoes) {
  const Signature signature =
      signature_of("pool3d", "n=2,c=32,d=30,h=30,w=30,window=2,layout=nhwc", DType::kFloat16);
  EXPECT_EQ(signature.flops, 1'728'000);
  EXPECT_EQ(signature.bytes(), 3'888'000);
}

TEST(Pool, HasOneSpellingOfEachShape) {
  EXPECT_EQ(signature_of("pool2d",
                         "W=9, H=8, C=2, Window=2×2, pad_left=1, pad_right=1x1, index=true, nan=on")
                .shape,
            "n=1,c=2,h=8,w=9,window=2,stride=2,pad=1,reduce=max,index=1");
  const std::string full =
      "n=2,c=3,d=4,h=5,w=6,window=1x2x3,stride=1,pad_left=0x1x0,pad_right=0,dilation=1x1x2,reduce="
      "min,"
      "ceil_mode=1,index=tensor,nan=0,out_type=float16,compute_type=float64,index_type=int64,"
      "layout=ndhwc";
  EXPECT_EQ(signature_of("pool3d", full).shape, full);
}

TEST(Pool, RefusesMalformedShapes) {
  for (const auto& [bad, words] : std::vector<std::pair<std::string, std::string>>{
           {"window=9", "the window spans 9, but the padded input only 8"},
           {"window=2x2x2", "window takes one number or 2"},
           {"window=2,stride=0", "stride must be"},
           {"window=2,d=4", "unknown key 'd'"},
           {"windw=2", "did you mean 'window'?"},
           {"pad=1", "window is missing"},
           {"window=2,reduce=avg,index=1", "only reduce=max and reduce=min"},
           {"window=2,compute_type=float16", "that holds float32"},
           {"window=2,out_type=int8", "floating-point"},
           {"window=2,index_type=int8", "int32 or int64"},
           {"window=2,n=99999999,index=tensor", "needs index_type=int64"},
           {"window=2,n=72057594037927936", "cannot fit"}}) {
    EXPECT_THAT([shape = bad] { signature_of("pool2d", "c=4,h=8,w=8," + shape); },
                ThrowsMessage<InputError>(HasSubstr(words)));
  }
}

TEST(Conv, CorrelatesWithStridePaddingAndDilation) {
  const std::vector<float> x{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const std::vector<float> weight{1, 10, 100, 1000};
  const std::string shape = "c=1,h=3,w=3,k=1,window=2";
  expect_outputs("conv2d", shape, {x, weight}, {{5421, 6532, 8754, 9865}});
  expect_outputs("conv2d", shape + ",dilation=2,bias=1", {x, weight, {0.5}}, {{9731.5}});
  expect_outputs("conv2d", shape + ",stride=2,pad=1", {x, weight}, {{1000, 3200, 7040, 9865}});
}

TEST(Conv, BothLayoutsGiveEachGroupItsOwnChannels) {
  const std::string shape = "c=4,h=1,w=3,k=2,groups=2,window=1x2";
  expect_outputs("conv2d", shape,
                 {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, {1, 2, 3, 4, 5, 6, 7, 8}},
                 {{37, 47, 241, 267}});
  expect_outputs("conv2d", shape + ",layout=nhwc",
                 {{1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12}, {1, 3, 2, 4, 5, 7, 6, 8}},
                 {{37, 241, 47, 267}});
}

TEST(Conv, TheWholeReferenceAgreesWithItsSingleElements) {
  std::vector<float> values(20000);
  fill_random(DType::kFloat32, 1, {0, std::ssize(values)}, values.data());
  const std::vector<const void*> inputs{values.data(), &values[6000], &values[7]};
  for (const std::string layout : {"nchw", "nhwc"}) {
    const auto problem =
        make_problem(find_operator("conv2d"),
                     "n=2,c=24,h=11,w=9,k=132,groups=2,window=3x2,pad=1,bias=1,layout=" + layout,
                     DType::kFloat32);
    std::vector<Expected> all(problem->signature().outputs[0].elements());
    problem->expect_all(inputs, 0, all);
    for (int64_t i = 0; i < std::ssize(all); ++i)
      ASSERT_NEAR(all[i].value, problem->expect(inputs, 0, i).value, 1e-12);
  }
}

TEST(Conv, ShowsItsLayoutInTheStrides) {
  const Signature signature =
      signature_of("conv2d", "n=2,c=6,h=5,w=7,k=4,groups=2,window=3x1,layout=nhwc");
  EXPECT_THAT(signature.inputs[1].shape, ElementsAre(4, 3, 3, 1));
  EXPECT_THAT(signature.outputs[0].shape, ElementsAre(2, 4, 3, 7));
  EXPECT_THAT(signature.outputs[0].strides, ElementsAre(84, 1, 28, 4));
  EXPECT_THAT(signature.outputs[0].coordinates_of(84 + 28 + 3), ElementsAre(1, 3, 1, 0));
  EXPECT_EQ(signature.flops, 2 * 4 * 3 * 7 * 2 * 9);
}

}  // namespace
}  // namespace opgauge
