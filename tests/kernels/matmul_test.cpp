#include "kernels/cpu/matmul/matmul.h"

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
    return matches_reference(*make_matmul(kernels(), shape, dtype, threads, parameters),
                             *make_problem(find_operator("matmul"), shape.text(), dtype),
                             random_.next(), specials);
  }

  /// Mostly small, since that is where the edges are.
  int64_t odd_size() {
    return random_.between(1, std::array{1, 4, 20, 20, 70, 140}[random_.below(6)]);
  }
  bool coin() { return random_.below(2) == 1; }

  MatmulShape odd_shape() {
    return {odd_size(), odd_size(), odd_size(), random_.below(4) == 0 ? 3 : 1,
            coin(),     coin(),     coin()};
  }

  /// The sets with pairs differ from their base only in bfloat16.
  DType any_dtype() {
    return kernels().pairs != nullptr ? DType::kBFloat16 : kDTypes[random_.below(3)].dtype;
  }

  std::string number(int64_t least, int64_t most) {
    return std::to_string(random_.between(least, most));
  }

  Settings odd_parameters(const MatmulShape& shape, DType dtype) {
    Settings parameters{{"mc", number(1, 40)},
                        {"nc", number(1, 80)},
                        {"kc", number(1, 70)},
                        {"pack_a", number(0, 1)},
                        {"pack_b", std::array{"none", "ahead", "fused"}[random_.below(3)]}};
    for (const char* split : {"threads_batch", "threads_m", "threads_n", "threads_k"}) {
      parameters[split] = random_.below(4) == 0 ? "2" : "1";
    }
    if (kernels().pairs != nullptr) {
      parameters["path"] = "pairs";
      if (coin()) parameters["mr"] = number(1, kernels().pairs->rows);
    } else if (random_.below(4) == 0 && (shape.transpose_b || !shape.transpose_a)) {
      parameters.insert({{"path", "dots"}, {"mr", number(1, kMostDotRows)}});
    } else {
      const int64_t vectors = random_.between(1, kMostTileVectors);
      const auto& strips = kernels().of(dtype).strips[vectors - 1];
      parameters.insert(
          {{"path", "tiles"},
           {"nr", std::to_string(vectors * kernels().lanes)},
           {"mr", number(1, kMostTileRows - std::count(strips.begin(), strips.end(), nullptr))}});
    }
    return parameters;
  }

  Random random_{2026};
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
  for (const DTypeInfo& type : kDTypes) {
    for (int64_t vectors = 1; vectors <= kMostTileVectors; ++vectors) {
      const auto& strips = kernels().of(type.dtype).strips[vectors - 1];
      for (int64_t rows = 1; rows <= kMostTileRows && strips[rows - 1] != nullptr; ++rows) {
        const int64_t width = vectors * kernels().lanes;
        for (const char* packing : {"none", "fused"}) {
          EXPECT_TRUE(is_right({.m = 2 * rows, .n = 3 * width - 1, .k = 11, .bias = true},
                               type.dtype, 1,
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
    const Settings chosen = make_matmul(kernels(), shape, dtype, 4, {})->parameters();
    EXPECT_EQ(make_matmul(kernels(), shape, dtype, 4, chosen)->parameters(), chosen)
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
    EXPECT_THROW(make_matmul(kernels(), shape, DType::kFloat32, 2, bad), InputError)
        << bad.begin()->first;
  }
}

INSTANTIATE_TEST_SUITE_P(, MatmulKernel, testing::ValuesIn(all_targets()), target_name);

}  // namespace
}  // namespace opgauge::cpu
