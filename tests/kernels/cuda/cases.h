#pragma once

#include <string>

#include "base/random.h"
#include "kernels/cuda/native.h"

namespace opgauge::cuda {

/// A card so small that small problems fill it several times.
inline constexpr Card kTinyCard{90, 5, kH100.shared_bytes};

struct Case {
  std::string op;
  std::string shape;
  KernelRequest request;

  Launch launch() const { return plan_launch(op, shape, request); }

  /// All that it takes to run it again.
  std::string text() const;
};

Case case_of(std::string op, std::string shape, DType dtype, std::string_view parameters = "",
             const Card& card = kH100);

/// The parameter that selects it.
inline std::string named(const Instance& instance) { return "instance=" + instance.name(); }

// Small problems with every option at random.

Case random_add(Random& random);
Case random_matmul(Random& random);

/// The run of outputs that threads take vectors of is a multiple of `run`.
Case random_pool(Random& random, DType dtype, int64_t run = 1);

/// With a point of its tuning space that can run.
Case randomly_tuned(Random& random, Case untuned);

template <typename T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(std::ssize(choices))];
}

inline constexpr std::array kPoolTypes{DType::kFloat32, DType::kFloat16,    DType::kBFloat16,
                                       DType::kFloat64, DType::kFloat8E4M3, DType::kFloat8E5M2};

}  // namespace opgauge::cuda
