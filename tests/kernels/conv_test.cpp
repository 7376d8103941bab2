#include "kernels/cpu/conv/conv.h"

#include "base/error.h"
#include "harness.h"

namespace opgauge::cpu {
namespace {

class ConvKernel : public KernelTest {
 protected:
  DType any_dtype() { return kDTypes[random_.below(3)].dtype; }

  std::string odd_window() {
    if (random_.below(4) == 0) return "window=1,stride=" + number(1, 2);
    return "window=" + per_axis(2, 1, 4) + ",stride=" + (coin() ? "1" : per_axis(2, 1, 4)) +
           ",dilation=" + (coin() ? "1" : per_axis(2, 1, 3)) + ",pad_left=" + per_axis(2, 0, 3) +
           ",pad_right=" + per_axis(2, 0, 3);
  }

  ConvShape odd_shape(bool depthwise) {
    while (true) {
      const int64_t groups =
          depthwise ? random_.between(2, coin() ? 9 : 140) : one_of(std::array{1, 1, 2, 3});
      const auto channels = [&] {
        return std::to_string(groups * (depthwise ? 1 : std::stoi(odd_size(20)) + 1));
      };
      std::string text = "n=" + odd_size(3) + ",c=" + channels();
      text += ",k=" + channels() + ",groups=" + std::to_string(groups);
      text += ",h=" + odd_size(9) + ",w=" + odd_size(24) + "," + odd_window();
      text += ",bias=" + number(0, 1) + (coin() ? ",layout=nhwc" : "");
      try {
        return ConvShape::parse(text);
      } catch (const InputError&) {
        continue;  // The window is larger than the image.
      }
    }
  }
};

TEST_P(ConvKernel, OddShapes) {
  for (int i = 0; i < 200; ++i) {
    ASSERT_TRUE(is_right("conv2d", odd_shape(i % 4 == 0).text(), any_dtype(), 3, {}, i % 3 == 0));
  }
}

TEST_P(ConvKernel, EveryInstance) {
  for (int i = 0; i < 32; ++i) {
    ASSERT_TRUE(every_instance_is_right("conv2d", odd_shape(i % 4 == 0).text(), any_dtype()));
  }
}

TEST_P(ConvKernel, AnyBlocksAndThreads) {
  for (int i = 0; i < 150; ++i) {
    Settings parameters{{"mc", number(1, 30)}, {"nc", number(1, 60)}, {"kc", number(1, 50)}};
    for (const char* split : {"threads_batch", "threads_m", "threads_n"}) {
      parameters[split] = random_.below(3) == 0 ? "2" : "1";
    }
    ASSERT_TRUE(
        is_right("conv2d", odd_shape(false).text(), any_dtype(), 8, parameters, i % 3 == 0));
  }
}

TEST_P(ConvKernel, DepthwiseWithAnyBlocksAndThreads) {
  for (int i = 0; i < 80; ++i) {
    ASSERT_TRUE(
        is_right("conv2d", odd_shape(true).text(), any_dtype(), 3,
                 {{"block_c", number(1, 40)}, {"block_h", number(1, 4)}, {"threads", number(1, 3)}},
                 i % 3 == 0));
  }
}

TEST_P(ConvKernel, ShapesOfItsOwnKinds) {
  for (const std::string shape :
       {"c=1,h=9,w=21,k=1,window=3,pad=1", "c=5,h=9,w=9,k=15,groups=5,window=3",
        "c=3,h=23,w=37,k=9,window=11,stride=4,pad=2", "n=2,c=3,h=16,w=32,k=5,window=8,stride=8",
        "c=130,h=5,w=5,k=18,window=3,pad=1", "n=3,c=40,h=1,w=1,k=9,window=1,bias=1",
        "c=3,h=2,w=2,k=3,window=1,pad=3,bias=1",
        "c=9,h=2,w=2,k=9,groups=9,window=1,pad=3,bias=1"}) {
    for (const char* layout : {",layout=nchw", ",layout=nhwc"}) {
      EXPECT_TRUE(is_right("conv2d", shape + layout, DType::kFloat32, 2, {}, true));
    }
  }
}

TEST_P(ConvKernel, RefusesParametersThatCannotWork) {
  const ConvShape shape = ConvShape::parse("c=8,h=8,w=8,k=8,window=3");
  for (const Settings& bad :
       std::vector<Settings>{{{"path", "merged"}}, {{"path", "pointwise"}}, {{"threads_k", "2"}}}) {
    EXPECT_THROW(make_conv({kernels(), DType::kFloat32, 2, bad}, shape), InputError)
        << bad.begin()->second;
  }
}

INSTANTIATE_TEST_SUITE_P(, ConvKernel, testing::ValuesIn(all_targets()), target_name);

}  // namespace
}  // namespace opgauge::cpu
