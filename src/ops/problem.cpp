#include "ops/problem.h"

#include "base/arithmetic.h"
#include "base/parallel.h"

namespace opgauge {

Settings Signature::attributes_with_shape() const {
  Settings all = attributes;
  all["shape"] = shape;
  return all;
}

double Signature::bytes() const {
  double total = 0;
  for (const TensorSpec& tensor : inputs) total += static_cast<double>(tensor.bytes());
  for (const TensorSpec& tensor : outputs) total += static_cast<double>(tensor.bytes());
  return total;
}

void Problem::expect_each(InputData inputs, size_t output, const ExpectedSink& take) const {
  constexpr int64_t kPiece = 16384;
  const int64_t count = signature_.outputs[output].elements();
  parallel_for(ceil_div(count, kPiece), [&](int64_t piece) {
    const int64_t end = std::min(count, (piece + 1) * kPiece);
    for (int64_t index = piece * kPiece; index < end; ++index) {
      take(index, expect(inputs, output, index));
    }
  });
}

void Problem::expect_all(InputData inputs, size_t output, std::span<Expected> result) const {
  expect_each(inputs, output, [&](int64_t index, const Expected& one) { result[index] = one; });
}

}  // namespace opgauge
