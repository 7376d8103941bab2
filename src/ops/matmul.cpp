#include <algorithm>
#include <array>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/vectorized.h"
#include "ops/builtin.h"
#include "ops/matmul_shape.h"
#include "ops/tolerance.h"

namespace opgauge {
namespace {

Signature matmul_signature(const MatmulShape& s, DType dtype) {
  const auto matrix = [&](const char* name, Shape shape, Shape strides) {
    if (s.batch > 1) {
      strides.insert(strides.begin(), element_count(shape));
      shape.insert(shape.begin(), s.batch);
    }
    element_count(shape);  // Refuses a size that would overflow.
    return TensorSpec{name, dtype, shape, strides};
  };
  Signature signature{
      .op = "matmul",
      .shape = s.text(),
      .dtype = dtype,
      .inputs = {matrix("a", {s.m, s.k}, {s.a_row_stride(), s.a_depth_stride()}),
                 matrix("b", {s.k, s.n}, {s.b_depth_stride(), s.b_column_stride()})},
      .outputs = {matrix("c", {s.m, s.n}, {s.n, 1})},
      .attributes = {{"trans", s.trans()}},
  };
  if (s.bias) signature.inputs.push_back(TensorSpec::row_major("bias", dtype, {s.n}));
  signature.flops = static_cast<double>(signature.outputs[0].elements()) *
                    static_cast<double>(2 * s.k + (s.bias ? 1 : 0));
  return signature;
}

/// The reference works in square tiles that stay in the cache. It shares no code with the kernels.
constexpr int64_t kTile = 64;
using Tile = std::vector<std::array<double, kTile>>;

struct Sums {
  Tile products;
  Tile squares;
};

OPGAUGE_VECTORIZED void accumulate(const Tile& a, const Tile& b, int64_t depth, int64_t columns,
                                   Sums& sums) {
  constexpr int64_t kWidth = 16;
  for (size_t row = 0; row < a.size(); ++row) {
    for (int64_t first = 0; first < columns; first += kWidth) {
      std::array<double, kWidth> products{};
      std::array<double, kWidth> squares{};
      for (int64_t p = 0; p < depth; ++p) {
#pragma omp simd
        for (int64_t j = 0; j < kWidth; ++j) {
          const double term = a[row][p] * b[p][first + j];
          products[j] += term;
          squares[j] += term * term;
        }
      }
      for (int64_t j = 0; j < kWidth; ++j) {
        sums.products[row][first + j] += products[j];
        sums.squares[row][first + j] += squares[j];
      }
    }
  }
}

class Matmul : public Problem {
 public:
  Matmul(const MatmulShape& shape, DType dtype)
      : Problem(matmul_signature(shape, dtype)), s_(shape), dtype_(dtype) {}

  Expected expect(InputData inputs, size_t /*output*/, int64_t index) const override {
    const int64_t column = index % s_.n;
    const int64_t row = index / s_.n % s_.m;
    const int64_t item = index / (s_.m * s_.n);
    double sum = 0;
    double squares = 0;
    for (int64_t p = 0; p < s_.k; ++p) {
      const double term = a(inputs, item, row, p) * b(inputs, item, p, column);
      sum += term;
      squares += term * term;
    }
    return finish(inputs, column, sum, squares);
  }

  void expect_all(InputData inputs, size_t /*output*/, std::span<Expected> result) const override {
    const int64_t down = ceil_div(s_.m, kTile);
    const int64_t across = ceil_div(s_.n, kTile);
    parallel_for(s_.batch * down * across, [&](int64_t tile) {
      expect_tile(inputs, tile / (down * across), tile / across % down * kTile,
                  tile % across * kTile, result);
    });
  }

 private:
  double a(InputData inputs, int64_t item, int64_t row, int64_t p) const {
    return load_element(dtype_, inputs[0],
                        item * s_.m * s_.k + row * s_.a_row_stride() + p * s_.a_depth_stride());
  }

  double b(InputData inputs, int64_t item, int64_t p, int64_t column) const {
    return load_element(
        dtype_, inputs[1],
        item * s_.k * s_.n + p * s_.b_depth_stride() + column * s_.b_column_stride());
  }

  Expected finish(InputData inputs, int64_t column, double sum, double squares) const {
    const double bias = s_.bias ? load_element(dtype_, inputs[2], column) : 0;
    double tolerance = rounding_tolerance(dtype_, sum + bias) +
                       summation_tolerance(s_.k + (s_.bias ? 1 : 0), squares + bias * bias);
    // An unfused kernel rounds the product before it adds the bias.
    if (s_.bias) tolerance += rounding_tolerance(dtype_, sum);
    return {sum + bias, tolerance};
  }

  void expect_tile(InputData inputs, int64_t item, int64_t top, int64_t left,
                   std::span<Expected> result) const {
    const int64_t rows = std::min(kTile, s_.m - top);
    const int64_t columns = std::min(kTile, s_.n - left);
    Tile a_tile(rows);
    Tile b_tile(std::min(kTile, s_.k));
    Sums sums{Tile(rows), Tile(rows)};
    for (int64_t start = 0; start < s_.k; start += kTile) {
      const int64_t depth = std::min(kTile, s_.k - start);
      for (int64_t p = 0; p < depth; ++p) {
        for (int64_t i = 0; i < rows; ++i) a_tile[i][p] = a(inputs, item, top + i, start + p);
        for (int64_t j = 0; j < columns; ++j) b_tile[p][j] = b(inputs, item, start + p, left + j);
      }
      accumulate(a_tile, b_tile, depth, columns, sums);
    }
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) {
        result[(item * s_.m + top + i) * s_.n + left + j] =
            finish(inputs, left + j, sums.products[i][j], sums.squares[i][j]);
      }
    }
  }

  MatmulShape s_;
  DType dtype_;
};

}  // namespace

Operator matmul_operator() {
  return {
      .name = "matmul",
      .summary = "c = a · b + bias",
      .shape_syntax = "MxNxK, or m=…,n=…,k=… with batch=…, trans=NN|NT|TN|TT, bias=1",
      .default_shapes = {"32x32x32", "256x256x256", "1024x1024x1024"},
      .parse = [](std::string_view text, DType dtype) -> std::unique_ptr<Problem> {
        return std::make_unique<Matmul>(MatmulShape::parse(text), dtype);
      },
  };
}

}  // namespace opgauge
