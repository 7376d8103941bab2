#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "tensor/dtype.h"

namespace opgauge {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <typename T>
float value_of(int code) {
  return static_cast<float>(std::bit_cast<T>(static_cast<uint8_t>(code)));
}

template <typename T>
void expect_rounding_to_nearest_even(int last_finite) {
  for (int code = 0; code < last_finite; ++code) {
    const float low = value_of<T>(code);
    const float middle = (low + value_of<T>(code + 1)) / 2;
    ASSERT_EQ(T(low).bits, code);
    ASSERT_EQ(T(-low).bits, code | 0x80);
    ASSERT_EQ(T(std::nextafter(middle, 0.0F)).bits, code);
    ASSERT_EQ(T(middle).bits, code + code % 2);
    ASSERT_EQ(T(std::nextafter(middle, kInfinity)).bits, code + 1);
  }
}

TEST(Float8, E4M3HasItsRangeAndNoInfinity) {
  EXPECT_EQ(value_of<Float8E4M3>(0x01), 0x1p-9F);
  EXPECT_EQ(value_of<Float8E4M3>(0x38), 1);
  EXPECT_EQ(value_of<Float8E4M3>(0x7e), 448);
  EXPECT_TRUE(std::isnan(value_of<Float8E4M3>(0xff)));
  EXPECT_EQ(Float8E4M3(464).bits, 0x7e);
  EXPECT_EQ(Float8E4M3(465).bits, 0x7f);
  EXPECT_EQ(Float8E4M3(kInfinity).bits, 0x7f);
  expect_rounding_to_nearest_even<Float8E4M3>(0x7e);
}

TEST(Float8, E5M2IsTheHighByteOfFloat16) {
  for (int code = 0; code <= 0x7c; ++code) {
    EXPECT_EQ(value_of<Float8E5M2>(code),
              static_cast<float>(std::bit_cast<Float16>(static_cast<uint16_t>(code << 8))));
  }
  EXPECT_EQ(Float8E5M2(1e9F).bits, 0x7c);
  EXPECT_TRUE(std::isnan(static_cast<float>(Float8E5M2(std::nanf("")))));
  expect_rounding_to_nearest_even<Float8E5M2>(0x7b);
}

}  // namespace
}  // namespace opgauge
