#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "tensor/shape.h"

namespace opgauge {

/// What an implementation is told about a problem, and what a report needs of it.
struct Signature {
  std::string op;
  std::string shape;  ///< In the one spelling that reports use.
  DType dtype = DType::kFloat32;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  Settings attributes;
  double flops = 0;  ///< 0 if unknown.

  /// As a plugin is told them.
  Settings attributes_with_shape() const;

  /// The least that must move: every input and output once.
  double bytes() const;
};

/// The right value of an output element, and how far from it an honest kernel may land.
struct Expected {
  double value = 0;
  double tolerance = 0;
};

/// The data of each input, in the signature's order.
using InputData = std::span<const void* const>;

using ExpectedSink = std::function<void(int64_t index, const Expected& expected)>;

/// An operator with its shape and types fixed. It defines the right answer, in float64.
class Problem {
 public:
  explicit Problem(Signature signature) : signature_(std::move(signature)) {}
  virtual ~Problem() = default;

  const Signature& signature() const { return signature_; }

  /// One element of one output, counted in memory order.
  virtual Expected expect(InputData inputs, size_t output, int64_t index) const = 0;

  /// A whole output, in any order and from several threads. Override it where elements share work.
  virtual void expect_each(InputData inputs, size_t output, const ExpectedSink& take) const;

  void expect_all(InputData inputs, size_t output, std::span<Expected> result) const;

  /// Whether it picks among its inputs, so that inputs of one sign can show a wrong start value.
  virtual bool selects() const { return false; }

 private:
  Signature signature_;
};

}  // namespace opgauge
