#include "kernels/cpu/add.h"

#include <bit>
#include <cmath>

#include "base/random.h"
#include "harness.h"

namespace opgauge::cpu {
namespace {

using AddKernel = KernelTest;

/// The shape with some leading axes dropped and some others of size 1.
Shape broadcast_from(Shape shape, Random& random) {
  if (random.below(3) == 0) return shape;
  shape.erase(shape.begin(), shape.begin() + random.below(std::ssize(shape)));
  for (int64_t& size : shape) size = random.below(3) == 0 ? 1 : size;
  return shape;
}

TEST_P(AddKernel, OddShapes) {
  Random random(7);
  for (int i = 0; i < 600; ++i) {
    Shape whole(random.between(1, 5));
    for (int64_t& size : whole) size = random.between(1, 5);
    whole[random.below(std::ssize(whole))] = random.between(1, 300);
    const Shape a = broadcast_from(whole, random);
    const Shape b = broadcast_from(whole, random);
    const DType dtype = kDTypes[random.below(3)].dtype;
    const std::string shape = AddShape{a, b}.text();
    ASSERT_TRUE(is_right("add", shape, dtype, 3,
                         {{"threads", number(1, 3)}, {"stream", number(0, 1)}}, i % 3 == 0));
    if (i % 6 == 0) {
      ASSERT_TRUE(every_instance_is_right("add", shape, dtype));
    }
  }
}

TEST_P(AddKernel, RoundsEverySixteenBitValueToNearestEven) {
  constexpr int64_t kCount = 65536;
  Random random(8);
  std::vector<uint16_t> a(kCount);
  std::vector<uint16_t> b(kCount);
  std::vector<uint16_t> c(kCount);
  for (int64_t i = 0; i < kCount; ++i) {
    a[i] = static_cast<uint16_t>(i);
    b[i] = static_cast<uint16_t>(i ^ (random.next() & 0x8fff));
  }
  const auto check = [&]<typename T>(T, DType dtype) {
    make_add({kernels(), dtype}, {{kCount}, {kCount}})
        ->run(std::array<const void*, 2>{a.data(), b.data()}, std::array<void*, 1>{c.data()});
    const auto value = [](uint16_t bits) { return static_cast<float>(std::bit_cast<T>(bits)); };
    for (int64_t i = 0; i < kCount; ++i) {
      const float sum = value(a[i]) + value(b[i]);
      ASSERT_TRUE(std::isnan(sum) ? std::isnan(value(c[i])) : c[i] == T(sum).bits) << i;
    }
  };
  check(Float16{}, DType::kFloat16);
  check(BFloat16{}, DType::kBFloat16);
}

INSTANTIATE_TEST_SUITE_P(, AddKernel, testing::ValuesIn(all_targets()), target_name);

}  // namespace
}  // namespace opgauge::cpu
