#include "ops/builtin.h"
#include "ops/matmul_shape.h"
#include "ops/products.h"

namespace opgauge {
namespace {

Signature matmul_signature(const MatmulShape& s, DType dtype) {
  const auto matrix = [&](const char* name, DType type, Shape shape, Shape strides) {
    if (s.batch > 1) {
      strides.insert(strides.begin(), element_count(shape));
      shape.insert(shape.begin(), s.batch);
    }
    element_count(shape);  // Refuses a size that would overflow.
    return TensorSpec{name, type, shape, strides};
  };
  Signature signature{
      .op = "matmul",
      .shape = s.text(),
      .dtype = dtype,
      .inputs = {matrix("a", dtype, {s.m, s.k}, {s.a_row_stride(), s.a_depth_stride()}),
                 matrix("b", dtype, {s.k, s.n}, {s.b_depth_stride(), s.b_column_stride()})},
      .outputs = {matrix("c", product_type_of(dtype), {s.m, s.n}, {s.n, 1})},
      .attributes = {{"trans", s.trans()}},
  };
  if (s.bias)
    signature.inputs.push_back(TensorSpec::row_major("bias", product_type_of(dtype), {s.n}));
  signature.flops = static_cast<double>(signature.outputs[0].elements()) *
                    static_cast<double>(2 * s.k + (s.bias ? 1 : 0));
  return signature;
}

class Matmul : public Problem {
 public:
  Matmul(const MatmulShape& shape, DType dtype)
      : Problem(matmul_signature(shape, dtype)), s_(shape), dtype_(dtype) {}

  Expected expect(InputData inputs, size_t /*output*/, int64_t index) const override {
    const int64_t column = index % s_.n;
    const int64_t row = index / s_.n % s_.m;
    const int64_t item = index / (s_.m * s_.n);
    ProductSum sum;
    for (int64_t p = 0; p < s_.k; ++p)
      sum.add(a(inputs, item, row, p) * b(inputs, item, p, column));
    return finish(inputs, column, sum);
  }

  void expect_each(InputData inputs, size_t /*output*/, const ExpectedSink& take) const override {
    const auto filler = [&](auto element) {
      return [element](int64_t item, Range rows, Range columns, TiledProducts::Tile& tile) {
        for (int64_t i = 0; i < rows.size(); ++i) {
          for (int64_t j = 0; j < columns.size(); ++j) {
            tile[i][j] = element(item, rows.begin + i, columns.begin + j);
          }
        }
      };
    };
    TiledProducts{s_.batch,
                  s_.m,
                  s_.n,
                  s_.k,
                  filler([&](auto... place) { return a(inputs, place...); }),
                  filler([&](auto... place) { return b(inputs, place...); }),
                  [&](int64_t item, int64_t row, int64_t column, ProductSum sum) {
                    take((item * s_.m + row) * s_.n + column, finish(inputs, column, sum));
                  }}
        .compute();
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

  Expected finish(InputData inputs, int64_t column, ProductSum sum) const {
    const DType out = product_type_of(dtype_);
    return sum.expected(
        s_.k, s_.bias ? std::optional(load_element(out, inputs[2], column)) : std::nullopt, out);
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
      .keys = {"m", "n", "k", "batch", "trans", "bias"},
      .default_shapes = {"32x32x32", "256x256x256", "1024x1024x1024"},
      .dtypes = {DType::kFloat32, DType::kFloat16, DType::kBFloat16, DType::kFloat64,
                 DType::kFloat8E4M3, DType::kFloat8E5M2, DType::kInt8},
      .parse = [](std::string_view text, DType dtype) -> std::unique_ptr<Problem> {
        return std::make_unique<Matmul>(MatmulShape::parse(text), dtype);
      },
      .backward_work = 2,
  };
}

}  // namespace opgauge
