#include "base/error.h"
#include "harness.h"
#include "kernels/cpu/caches.h"
#include "kernels/cpu/native.h"
#include "ops/operators.h"
#include "ops/pool_shape.h"

namespace opgauge::cpu {
namespace {

class PoolKernel : public KernelTest {
 protected:
  struct Pooling {
    std::string op;
    std::string shape;
    DType dtype;
  };

  DType any_dtype() { return coin() ? DType::kFloat32 : one_of(find_operator("pool2d").dtypes); }

  std::string odd_options() {
    std::string text = ",ceil_mode=" + number(0, 1) + (coin() ? ",layout=nhwc" : "");
    if (random_.below(3) == 0) {
      text += coin() ? ",reduce=sum" : ",reduce=avg,count_include_pad=" + number(0, 1);
    } else {
      text += one_of(std::array{",reduce=max", ",reduce=min"});
      text += one_of(std::array{"", "", ",index=1", ",index=tensor"});
      text += one_of(std::array{"", "", ",index_type=int64"});
      text += ",nan=" + number(0, 1);
    }
    if (random_.below(5) == 0) text += ",out_type=" + std::string(info(any_dtype()).name);
    return text + (random_.below(8) == 0 ? ",compute_type=float64" : "");
  }

  Pooling odd_pooling() {
    const int rank = random_.below(3) == 0 ? 3 : 2;
    const bool is_wide = coin();
    while (true) {
      std::string text = "n=" + odd_size(2) + ",c=" + odd_size(is_wide ? 10 : 140);
      text += rank == 3 ? ",d=" + odd_size(4) : "";
      text += ",h=" + odd_size(6) + ",w=" + (is_wide ? number(16, 150) : odd_size(20));
      text += ",window=" + per_axis(rank, 1, 4) + ",stride=" + per_axis(rank, 1, coin() ? 2 : 4);
      text += ",dilation=" + (coin() ? "1" : per_axis(rank, 1, 3));
      text += ",pad_left=" + per_axis(rank, 0, 2) + ",pad_right=" + per_axis(rank, 0, 2);
      try {
        const DType dtype = any_dtype();
        return {rank == 2 ? "pool2d" : "pool3d",
                PoolShape::parse(text + odd_options(), rank, dtype).text(), dtype};
      } catch (const InputError&) {
        continue;  // A window misses the input.
      }
    }
  }
};

TEST_P(PoolKernel, EveryInstance) {
  for (int i = 0; i < 150; ++i) {
    const auto [op, shape, dtype] = odd_pooling();
    ASSERT_TRUE(every_instance_is_right(op, shape, dtype));
  }
}

TEST_P(PoolKernel, AnyBlocksAndThreads) {
  for (int i = 0; i < 400; ++i) {
    const auto [op, shape, dtype] = odd_pooling();
    Settings parameters{{"block_c", number(1, 40)}, {"block_d", number(1, 3)},
                        {"block_h", number(1, 4)},  {"threads", number(1, 3)},
                        {"prefetch", number(0, 1)}, {"stream", number(0, 1)}};
    if (coin()) parameters["path"] = "channels";
    ASSERT_TRUE(is_right(op, shape, dtype, 3, parameters, i % 3 == 0));
  }
}

TEST_P(PoolKernel, WindowsThatHalveARow) {
  for (int i = 0; i < 40; ++i) {
    const std::string sizes =
        "c=3,d=4,h=5,w=" + number(16, 200) + ",window=" + number(1, 2) + "x2x2";
    const std::string reduce = one_of(
        std::array{",reduce=max", ",reduce=min,nan=0", ",reduce=avg", ",reduce=avg,ceil_mode=1"});
    ASSERT_TRUE(every_instance_is_right("pool3d", sizes + reduce, any_dtype()));
  }
}

TEST_P(PoolKernel, StreamsWholeImagesThatOutgrowTheCache) {
  const std::string images = std::to_string(caches().last / 3 / (49 * 1030 * 4) + 2);
  EXPECT_TRUE(is_right("pool2d", "n=" + images + ",c=1030,h=7,w=7,window=7,reduce=avg,layout=nhwc",
                       DType::kFloat32, 2, {{"path", "planes"}}, true));
}

TEST_P(PoolKernel, WindowsAsLargeAsTheImage) {
  for (const std::string shape :
       {"n=2,c=37,h=7,w=7,window=7", "c=3,h=40,w=50,window=40x50", "c=70,h=1,w=1,window=1",
        "c=33,h=2,w=3,window=2x3", "c=2,h=9,w=33,window=13,stride=1,pad=6"}) {
    for (const std::string options : {",reduce=avg", ",reduce=max", ",reduce=min,index=tensor"}) {
      for (const char* layout : {",layout=nchw", ",layout=nhwc"}) {
        EXPECT_TRUE(every_instance_is_right("pool2d", shape + options + layout, any_dtype()));
      }
    }
  }
}

TEST_P(PoolKernel, RefusesParametersThatCannotWork) {
  for (const Settings& bad : std::vector<Settings>{{{"path", "planes"}},
                                                   {{"pixels", "5"}},
                                                   {{"threads", "3"}},
                                                   {{"instance", "channels_3x3"}},
                                                   {{"mr", "4"}}}) {
    EXPECT_THROW(make_kernel("pool2d", "c=8,h=8,w=8,window=2,layout=nhwc",
                             {kernels(), DType::kFloat32, 2, bad}),
                 InputError)
        << bad.begin()->first;
  }
}

INSTANTIATE_TEST_SUITE_P(, PoolKernel, testing::ValuesIn(all_targets()), target_name);

}  // namespace
}  // namespace opgauge::cpu
