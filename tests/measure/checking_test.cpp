#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/matmul_shape.h"
#include "support/scripted_race.h"

namespace opgauge {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct Summation {
  enum class Order : uint8_t { kForward, kBackward, kEightLanes };

  Order order = Order::kForward;
  bool drops_last_term = false;
  bool ten_bit_inputs = false;
  bool narrow_sums = false;
};

template <typename T>
float sum_one(const Summation& how, const T* row, const T* column, int64_t k, int64_t stride) {
  const auto read = [&](T value) {
    const auto wide = static_cast<float>(value);
    return how.ten_bit_inputs
               ? std::bit_cast<float>((std::bit_cast<uint32_t>(wide) + 0x1000) & ~0x1fffU)
               : wide;
  };
  std::array<float, 8> lanes{};
  for (int64_t step = 0; step < k - (how.drops_last_term ? 1 : 0); ++step) {
    const int64_t p = how.order == Summation::Order::kBackward ? k - 1 - step : step;
    float& sum = lanes[how.order == Summation::Order::kEightLanes ? p % 8 : 0];
    sum += read(row[p]) * read(column[p * stride]);
    if (how.narrow_sums) sum = value_as<float>(value_as<T>(std::clamp(sum, -128.0F, 127.0F)));
  }
  float total = 0;
  for (const float lane : lanes) total += lane;
  return total;
}

Status judge_matmul(const Summation& how, int64_t k, DType dtype) {
  constexpr int64_t kSide = 6;
  ScriptedRace race;
  race.enter("kernel", [&](const Moment& moment) {
    visit(dtype, [&]<typename T>(T) {
      const auto* a = static_cast<const T*>(moment.call.inputs[0].data);
      const auto* b = static_cast<const T*>(moment.call.inputs[1].data);
      for (int64_t i = 0; i < kSide * kSide; ++i) {
        store_element(product_type_of(dtype), moment.call.outputs[0].data, i,
                      sum_one(how, a + i / kSide * k, b + i % kSide, k, kSide));
      }
    });
    return 1s;  // So that a race is only a dozen calls.
  });
  return race.run("matmul", format_shape({kSide, kSide, k}), dtype).results[0].status;
}

constexpr std::array<int64_t, 6> kDepths{1, 4, 32, 1024, 8192, 65536};

TEST(Tolerance, PassesAFloat32SumInAnyOrder) {
  using enum Summation::Order;
  for (const DTypeInfo& type : std::span(kDTypes).first(3)) {
    for (const int64_t k : kDepths) {
      for (const auto order : {kForward, kBackward, kEightLanes}) {
        EXPECT_EQ(judge_matmul({order}, k, type.dtype), Status::kOk) << type.name << " " << k;
      }
    }
  }
}

TEST(Tolerance, FailsADroppedTerm) {
  for (const DTypeInfo& type : std::span(kDTypes).first(3)) {
    for (const int64_t k : kDepths) {
      EXPECT_EQ(judge_matmul({.drops_last_term = true}, k, type.dtype), Status::kWrong)
          << type.name << " " << k;
    }
  }
}

TEST(Tolerance, FailsTenBitInputsPosingAsFloat32) {
  for (const int64_t k : kDepths) {
    EXPECT_EQ(judge_matmul({.ten_bit_inputs = true}, k, DType::kFloat32), Status::kWrong) << k;
  }
}

TEST(Tolerance, FailsFloat32PosingAsFloat64) {
  for (const int64_t k : kDepths)
    EXPECT_EQ(judge_matmul({}, k, DType::kFloat64), Status::kWrong) << k;
}

TEST(Tolerance, JudgesEightBitInputsByTheirWideResult) {
  for (const DType dtype : {DType::kFloat8E4M3, DType::kFloat8E5M2, DType::kInt8}) {
    EXPECT_EQ(judge_matmul({}, 300, dtype), Status::kOk);
    EXPECT_EQ(judge_matmul({.drops_last_term = true}, 300, dtype), Status::kWrong);
    EXPECT_EQ(judge_matmul({.narrow_sums = true}, 2, dtype), Status::kWrong);
  }
}

TEST(Checker, TellsAnIntegerThatIsMinusOneFromPoison) {
  const auto judge = [](int64_t skipped_after) {
    ScriptedRace race;
    race.enter("kernel", [&](const Moment& moment) {
      const auto* a = static_cast<const int8_t*>(moment.call.inputs[0].data);
      const auto* b = static_cast<const int8_t*>(moment.call.inputs[1].data);
      for (int64_t i = moment.calls < skipped_after ? 0 : 1; i < 512 * 512; ++i) {
        static_cast<int32_t*>(moment.call.outputs[0].data)[i] = a[i / 512] * b[i % 512];
      }
      return 1s;
    });
    return race.run("matmul", "512x512x1", DType::kInt8).results[0];
  };
  EXPECT_EQ(judge(1000).status, Status::kOk);
  EXPECT_THAT(judge(1).message,
              HasSubstr("never written, or were read before being written; the first is c[0, 0]"));
}

TEST(Tolerance, FailsSumsKeptInSixteenBits) {
  EXPECT_EQ(judge_matmul({.narrow_sums = true}, 256, DType::kFloat16), Status::kWrong);
  EXPECT_EQ(judge_matmul({.narrow_sums = true}, 256, DType::kBFloat16), Status::kWrong);
}

/// The message about an add that is right until `spoil` has had its way. An honest one beside it
/// must come through unharmed.
std::string verdict_on(const std::function<void(const Moment&, float* c)>& spoil) {
  ScriptedRace race;
  race.enter("spoiled", [&](const Moment& moment) {
    add_floats(moment.call);
    spoil(moment, static_cast<float*>(moment.call.outputs[0].data));
    return 20us;
  });
  race.enter_add("honest", 20us);
  const CaseResult result = race.run("add", "10x30");
  EXPECT_EQ(result.results[0].status, Status::kWrong);
  EXPECT_EQ(result.results[1].status, Status::kOk) << result.results[1].message;
  return result.results[0].message;
}

TEST(Checks, NameTheWorstElement) {
  EXPECT_THAT(
      verdict_on([](const Moment&, float* c) {
        c[5] += 1e-3F;
        c[67] = 1000;
      }),
      HasSubstr("2 of 300 elements are outside the tolerance; the worst: c[2, 7] is 1000,"));
}

TEST(Checks, NeverLetANanMatch) {
  EXPECT_THAT(verdict_on([](const Moment&, float* c) { c[31] = std::nanf(""); }),
              HasSubstr("c[1, 1] is nan"));
  EXPECT_THAT(verdict_on([](const Moment& moment, float* c) {
                c[31] = moment.worker > 5 ? std::nanf("") : c[31];
              }),
              HasSubstr("wrong on a later one: c[1, 1] is nan"));
}

TEST(Checks, SeeWritesAroundTheOutput) {
  EXPECT_THAT(verdict_on([](const Moment&, float* c) { c[300] = 0; }),
              HasSubstr("past the end of c"));
  EXPECT_THAT(verdict_on([](const Moment&, float* c) { c[301] += 0.5F; }),
              HasSubstr("past the end of c"));
  EXPECT_THAT(verdict_on([](const Moment&, float* c) { c[-1] = 0; }),
              HasSubstr("before the start of c"));
}

TEST(Checks, SeeAnInputChangedInOneCallOnly) {
  EXPECT_THAT(verdict_on([](const Moment& moment, float*) {
                if (moment.worker == 3 && moment.calls == 40)
                  *static_cast<float*>(moment.call.inputs[1].data) = 0;
              }),
              HasSubstr("changed its input b"));
}

TEST(Checks, ADeclaredToleranceReplacesOursButNeverPassesZeros) {
  const auto judge = [](Tolerance tolerance, float factor) {
    ScriptedRace race;
    race.tolerance = tolerance;
    race.enter("kernel", [&](const Moment& moment) {
      add_floats(moment.call);
      for (int i = 0; i < 64; ++i) static_cast<float*>(moment.call.outputs[0].data)[i] *= factor;
      return 1s;
    });
    return race.run("add", "64").results[0];
  };
  EXPECT_EQ(judge({}, 1.001F).status, Status::kWrong);
  EXPECT_EQ(judge({.relative = 2e-3}, 1.001F).status, Status::kOk);
  EXPECT_EQ(judge({.absolute = 3e-3}, 1.001F).status, Status::kOk);
  EXPECT_EQ(judge({0, 0}, 1).status, Status::kWrong);
  EXPECT_THAT(judge({.absolute = 5}, 0).message, HasSubstr("no better than zeros"));
}

TEST(Checks, CountElementsThatWereNeverWritten) {
  ScriptedRace race;
  race.enter_add("honest", 20us);
  race.enter("idle", [](const Moment&) { return 1us; });
  EXPECT_THAT(race.run("add", "32x32").results[1].message,
              HasSubstr("1024 of 1024 elements of c were never written"));
}

TEST(Checks, CatchAKernelThatWorksOnlyOnTheFirstCallOfABatch) {
  ScriptedRace race;
  race.enter("lazy", [](const Moment& moment) {
    if (std::isnan(*static_cast<float*>(moment.call.outputs[0].data))) add_floats(moment.call);
    return 20us;
  });
  EXPECT_THAT(race.run().results[0].message,
              HasSubstr("right on the first call, but wrong on a later one"));
}

}  // namespace
}  // namespace opgauge
