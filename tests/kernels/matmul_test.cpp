#include "kernels/cpu/matmul/matmul.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "harness.h"
#include "ops/operators.h"

namespace opgauge::cpu {
namespace {

class MatmulKernel : public KernelTest {
 protected:
  testing::AssertionResult is_right(const MatmulShape& shape, DType dtype, int threads,
                                    const Settings& parameters = {}, bool specials = false) {
    return KernelTest::is_right("matmul", shape.text(), dtype, threads, parameters, specials);
  }

  MatmulShape odd_shape() {
    const auto size = [&] { return random_.between(1, one_of(std::array{1, 4, 20, 20, 70, 140})); };
    return {size(), size(), size(), random_.below(4) == 0 ? 3 : 1, coin(), coin(), coin()};
  }

  static std::vector<DType> dtypes() {
    if (kernels().bfloat16_pairs != nullptr) return {DType::kBFloat16};
    return find_operator("matmul").dtypes;
  }
  DType any_dtype() { return one_of(dtypes()); }

  Settings odd_parameters(const MatmulShape& shape, DType dtype) {
    Settings parameters{{"mc", number(1, 40)},
                        {"nc", number(1, 80)},
                        {"kc", number(1, 70)},
                        {"pack_a", number(0, 1)},
                        {"pack_b", std::array{"none", "ahead", "fused"}[random_.below(3)]}};
    for (const char* split : {"threads_batch", "threads_m", "threads_n", "threads_k"}) {
      parameters[split] = random_.below(4) == 0 ? "2" : "1";
    }
    if (const PairKernels* pairs = kernels().pairs(dtype);
        pairs != nullptr && (dtype != DType::kInt8 || coin())) {
      parameters["path"] = "pairs";
      if (coin()) parameters["mr"] = number(1, pairs->rows);
    } else if (random_.below(4) == 0 && (shape.transpose_b || !shape.transpose_a)) {
      parameters.insert({{"path", "dots"}, {"mr", number(1, kMostDotRows)}});
    } else {
      const int64_t vectors = random_.between(1, kMostTileVectors);
      const auto& strips = kernels().of(sum_type_of(dtype)).packed_strips[vectors - 1];
      parameters.insert(
          {{"path", "tiles"},
           {"nr", std::to_string(vectors * kernels().of(dtype).lanes)},
           {"mr", number(1, kMostTileRows - std::count(strips.begin(), strips.end(), nullptr))}});
    }
    return parameters;
  }
};

TEST_P(MatmulKernel, OddShapes) {
  for (int i = 0; i < 400; ++i) {
    const MatmulShape shape = odd_shape();
    const DType dtype = any_dtype();
    ASSERT_TRUE(is_right(shape, dtype, static_cast<int>(random_.between(1, 3)), {}, i % 4 == 0));
  }
}

TEST_P(MatmulKernel, AnyParameters) {
  for (int i = 0; i < 400; ++i) {
    const MatmulShape shape = odd_shape();
    const DType dtype = any_dtype();
    ASSERT_TRUE(is_right(shape, dtype, 16, odd_parameters(shape, dtype), i % 4 == 0));
  }
}

TEST_P(MatmulKernel, EveryTile) {
  for (const DType dtype : dtypes()) {
    for (int64_t vectors = 1; vectors <= kMostTileVectors; ++vectors) {
      const auto& strips = kernels().of(sum_type_of(dtype)).packed_strips[vectors - 1];
      for (int64_t rows = 1; rows <= kMostTileRows && strips[rows - 1] != nullptr; ++rows) {
        const int64_t width = vectors * kernels().of(dtype).lanes;
        for (const char* packing : {"none", "fused"}) {
          EXPECT_TRUE(is_right({.m = 2 * rows, .n = 3 * width - 1, .k = 11, .bias = true}, dtype, 1,
                               {{"path", "tiles"},
                                {"mr", std::to_string(rows)},
                                {"nr", std::to_string(width)},
                                {"kc", "6"},
                                {"pack_b", packing}}));
        }
      }
    }
  }
}

TEST_P(MatmulKernel, EveryInstance) {
  for (int i = 0; i < 35; ++i) {
    ASSERT_TRUE(
        every_instance_is_right("matmul", odd_shape().text(), dtypes()[i % dtypes().size()]));
  }
}

TEST_P(MatmulKernel, WidensEveryEightBitValue) {
  std::array<uint8_t, 256> codes{};
  std::iota(codes.begin(), codes.end(), 0);
  for (const DType dtype : {DType::kFloat8E4M3, DType::kFloat8E5M2, DType::kInt8}) {
    std::array<float, 256> wide{};
    kernels().of(dtype).widen({codes.data(), 0, 1, 256}, wide.data(), 0);
    for (const uint8_t code : codes) {
      const double right = load_element(dtype, codes.data(), code);
      const double value = load_element(sum_type_of(dtype), wide.data(), code);
      ASSERT_TRUE(value == right || (std::isnan(value) && std::isnan(right))) << int{code};
    }
  }
}

TEST_P(MatmulKernel, Int8IsExactAtItsExtremes) {
  const MatmulShape shape{.m = 7, .n = 17, .k = 2051};
  const std::vector<int8_t> lowest(shape.n * shape.k, -128);
  const std::vector<int8_t> highest(shape.m * shape.k, 127);
  for (const Instance& instance : matmul_family({kernels(), DType::kInt8}, shape).instances) {
    for (const auto* a : {lowest.data(), highest.data()}) {
      std::vector<int32_t> c(shape.m * shape.n);
      make_matmul({kernels(), DType::kInt8, 1, instance.parameters}, shape)
          ->run(std::array<const void*, 2>{a, lowest.data()}, std::array<void*, 1>{c.data()});
      EXPECT_EQ(std::ranges::count(c, shape.k * -128 * *a), std::ssize(c)) << instance.name();
    }
  }
}

TEST_P(MatmulKernel, SkinnyDeepAndBlockedShapes) {
  for (const char* shape : {"16x16x8192", "1x1x5000", "1x5000x70", "7x2100x300",
                            "3x301x2100,trans=NT", "22x50x2100,trans=NT", "2100x2x99",
                            "900x1x99,trans=TN,bias=1", "2100x17x3", "70x310x530,trans=TT"}) {
    EXPECT_TRUE(is_right(MatmulShape::parse(shape), any_dtype(), 2));
  }
}

TEST_P(MatmulKernel, ItsParametersReproduceIt) {
  for (int i = 0; i < 100; ++i) {
    const MatmulShape shape = odd_shape();
    const DType dtype = any_dtype();
    const Settings chosen = make_matmul({kernels(), dtype, 4}, shape)->parameters();
    EXPECT_EQ(make_matmul({kernels(), dtype, 4, chosen}, shape)->parameters(), chosen)
        << shape.text();
  }
}

TEST_P(MatmulKernel, RefusesParametersThatCannotWork) {
  const MatmulShape shape = MatmulShape::parse("64x64x64,trans=TN");
  for (const Settings& bad : std::vector<Settings>{{{"mr", "99"}},
                                                   {{"nr", "17"}},
                                                   {{"kc", "0"}},
                                                   {{"kk", "1"}},
                                                   {{"path", "dots"}},
                                                   {{"path", "pairs"}},
                                                   {{"threads_m", "2"}, {"threads_n", "2"}}}) {
    EXPECT_THROW(make_matmul({kernels(), DType::kFloat32, 2, bad}, shape), InputError)
        << bad.begin()->first;
  }
}

INSTANTIATE_TEST_SUITE_P(, MatmulKernel, testing::ValuesIn(all_targets(true)), target_name);

}  // namespace
}  // namespace opgauge::cpu
