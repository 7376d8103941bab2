#include <gtest/gtest.h>

#include <cmath>

#include "base/error.h"
#include "tensor/random_fill.h"
#include "tensor/shape.h"

namespace opgauge {
namespace {

template <typename T>
float value_of(int bits) {
  return static_cast<float>(std::bit_cast<T>(static_cast<uint16_t>(bits)));
}

/// Each value converts back to itself, and the point half way to the next goes to the even one.
template <typename T>
void check_rounding(int infinity) {
  for (int bits = 0; bits + 1 < infinity; ++bits) {
    const float low = value_of<T>(bits);
    const float high = value_of<T>(bits + 1);
    const float middle = low + (high - low) / 2;
    ASSERT_EQ(T(low).bits, bits);
    ASSERT_EQ(T(-low).bits, bits | 0x8000);
    ASSERT_EQ(T(middle).bits, bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(middle, low)).bits, bits);
    ASSERT_EQ(T(std::nextafter(middle, high)).bits, bits + 1);
  }
  EXPECT_TRUE(std::isinf(value_of<T>(infinity)));
  EXPECT_TRUE(std::isnan(static_cast<float>(T(std::bit_cast<float>(0x7f800001)))));
  EXPECT_TRUE(std::isnan(static_cast<float>(T(std::bit_cast<float>(0xffffffff)))));
}

TEST(Half, Float16RoundsToNearestEven) {
  check_rounding<Float16>(0x7c00);
  EXPECT_EQ(value_of<Float16>(0x3c00), 1);
  EXPECT_EQ(value_of<Float16>(1), 0x1p-24F);
  EXPECT_EQ(Float16(65519).bits, 0x7bff);
  EXPECT_EQ(Float16(65520).bits, 0x7c00);
  EXPECT_EQ(Float16(1e30F).bits, 0x7c00);
}

TEST(Half, BFloat16RoundsToNearestEven) {
  check_rounding<BFloat16>(0x7f80);
  EXPECT_EQ(value_of<BFloat16>(0x3f80), 1);
}

TEST(RandomFill, AnyStretchCanBeMadeAgain) {
  constexpr int64_t kCount = (1 << 20) + 100;
  std::vector<float> whole(kCount);
  std::vector<float> end(200);
  fill_random(DType::kFloat32, 9, {0, kCount}, whole.data());
  fill_random(DType::kFloat32, 9, {kCount - 200, kCount}, end.data());
  EXPECT_TRUE(std::equal(end.begin(), end.end(), whole.end() - 200));
}

TEST(RandomFill, IsCentredAndUncorrelated) {
  constexpr int64_t kCount = 200000;
  std::vector<float> a(kCount + 16);
  std::vector<float> b(kCount);
  fill_random(DType::kFloat32, 1, {0, kCount + 16}, a.data());
  fill_random(DType::kFloat32, 2, {0, kCount}, b.data());
  const auto mean = [&](const auto& term) {
    double sum = 0;
    for (int64_t i = 0; i < kCount; ++i) sum += term(i);
    return sum / kCount;
  };
  EXPECT_NEAR(mean([&](int64_t i) { return a[i]; }), 0, 0.006);
  EXPECT_NEAR(mean([&](int64_t i) { return a[i] * a[i]; }), 1.0 / 3, 0.004);
  EXPECT_NEAR(mean([&](int64_t i) { return a[i] * b[i]; }), 0, 0.004);
  EXPECT_NEAR(mean([&](int64_t i) { return a[i] * a[i + 1]; }), 0, 0.004);
  EXPECT_NEAR(mean([&](int64_t i) { return a[i] * a[i + 16]; }), 0, 0.004);
}

TEST(Shape, ReadsWhatPeopleType) {
  EXPECT_EQ(parse_shape(" 8 X 32x1 "), (Shape{8, 32, 1}));
  EXPECT_EQ(parse_shape("8×32"), (Shape{8, 32}));
  for (const char* bad : {"", "8x", "0x4", "-1", "1.5", "8,4", "99999999999999999999"}) {
    EXPECT_THROW(parse_shape(bad), InputError) << bad;
  }
  EXPECT_THROW(element_count({1 << 30, 1 << 30, 1 << 30}), InputError);
}

TEST(Shape, BroadcastsAsNumPyDoes) {
  EXPECT_EQ(broadcast_shapes({8, 1, 6, 1}, {7, 1, 5}), (Shape{8, 7, 6, 5}));
  EXPECT_EQ(broadcast_strides({7, 1, 5}, 4), (Shape{0, 5, 0, 1}));
  EXPECT_THROW(broadcast_shapes({2, 3}, {2}), InputError);
}

}  // namespace
}  // namespace opgauge
