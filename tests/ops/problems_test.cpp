#include <gmock/gmock.h>

#include "base/error.h"
#include "ops/operators.h"
#include "tensor/random_fill.h"

namespace opgauge {
namespace {

using testing::ElementsAre;

std::unique_ptr<Problem> problem(const char* op, const char* shape) {
  return make_problem(find_operator(op), shape, DType::kFloat32);
}

std::vector<double> reference(const char* op, const char* shape,
                              const std::vector<std::vector<float>>& tensors) {
  const auto made = problem(op, shape);
  std::vector<const void*> inputs;
  inputs.reserve(tensors.size());
  for (const auto& tensor : tensors) inputs.push_back(tensor.data());
  std::vector<Expected> all(made->signature().outputs[0].elements());
  made->expect_all(inputs, 0, all);
  std::vector<double> values;
  values.reserve(all.size());
  for (const Expected& one : all) values.push_back(one.value);
  return values;
}

TEST(Add, Broadcasts) {
  EXPECT_THAT(reference("add", "2x1+3", {{10, 20}, {1, 2, 3}}),
              ElementsAre(11, 12, 13, 21, 22, 23));
}

TEST(Matmul, AllFourTransposesGiveTheSameProduct) {
  const std::vector<float> a{1, 2, 3, 4, 5, 6};
  const std::vector<float> a_transposed{1, 4, 2, 5, 3, 6};
  const std::vector<float> b{7, 8, 9, 10, 11, 12};
  const std::vector<float> b_transposed{7, 9, 11, 8, 10, 12};
  const auto product = ElementsAre(58, 64, 139, 154);
  EXPECT_THAT(reference("matmul", "2x2x3", {a, b}), product);
  EXPECT_THAT(reference("matmul", "2x2x3,trans=TN", {a_transposed, b}), product);
  EXPECT_THAT(reference("matmul", "2x2x3,trans=NT", {a, b_transposed}), product);
  EXPECT_THAT(reference("matmul", "2x2x3,trans=TT", {a_transposed, b_transposed}), product);
}

TEST(Matmul, EachItemOfABatchGetsTheBias) {
  EXPECT_THAT(reference("matmul", "m=1,n=2,k=1,batch=2,bias=1", {{2, 3}, {1, 2, 3, 4}, {100, 200}}),
              ElementsAre(102, 204, 109, 212));
}

TEST(Matmul, TheWholeReferenceAgreesWithItsSingleElements) {
  const auto made = problem("matmul", "67x130x150,batch=2,trans=TN,bias=1");
  std::vector<float> values(60000);
  fill_random(DType::kFloat32, 1, {0, std::ssize(values)}, values.data());
  const std::vector<const void*> inputs{values.data(), &values[20500], &values[7]};
  std::vector<Expected> all(made->signature().outputs[0].elements());
  made->expect_all(inputs, 0, all);
  for (int64_t i = 0; i < std::ssize(all); ++i) {
    const Expected one = made->expect(inputs, 0, i);
    ASSERT_NEAR(all[i].value, one.value, 1e-12);
    ASSERT_NEAR(all[i].tolerance, one.tolerance, 1e-12);
  }
}

TEST(Matmul, CountsFlopsAndBytes) {
  const auto made = problem("matmul", "m=2,n=3,k=5,batch=7,bias=1");
  EXPECT_EQ(made->signature().flops, 7 * 2 * 3 * (2 * 5 + 1));
  EXPECT_EQ(made->signature().bytes(), 4 * (7 * (10 + 15 + 6) + 3));
}

TEST(Matmul, HasOneSpellingOfEachShape) {
  EXPECT_EQ(problem("matmul", "K=3, N=2, M=1, trans=nn")->signature().shape, "1x2x3");
  EXPECT_EQ(problem("matmul", "64")->signature().shape, "64x64x64");
  EXPECT_EQ(problem("matmul", "1x2x3,bias=true,trans=tn,batch=4")->signature().shape,
            "m=1,n=2,k=3,batch=4,trans=TN,bias=1");
}

TEST(Matmul, RefusesMalformedShapes) {
  for (const char* bad :
       {"", "4x4", "4x4x4x4", "m=1,n=1", "4x4x4,m=2", "4x4x4,", "4x4x4,trans=T", "4x4x4,batch=0",
        "4x4x4,bacth=2", "4000000000x4000000000x1", "1x1x72057594037927936,batch=999"}) {
    EXPECT_THROW(problem("matmul", bad), InputError) << bad;
  }
}

}  // namespace
}  // namespace opgauge
