#include "ops/add_shape.h"
#include "ops/builtin.h"
#include "ops/tolerance.h"

namespace opgauge {
namespace {

Signature add_signature(const Shape& a, const Shape& b, DType dtype) {
  const Shape sum = broadcast_shapes(a, b);
  return {
      .op = "add",
      .shape = AddShape{a, b}.text(),
      .dtype = dtype,
      .inputs = {TensorSpec::row_major("a", dtype, a), TensorSpec::row_major("b", dtype, b)},
      .outputs = {TensorSpec::row_major("c", dtype, sum)},
      .flops = static_cast<double>(element_count(sum)),
  };
}

class Add : public Problem {
 public:
  Add(const Shape& a, const Shape& b, DType dtype)
      : Problem(add_signature(a, b, dtype)),
        shape_(signature().outputs[0].shape),
        a_strides_(broadcast_strides(a, shape_.size())),
        b_strides_(broadcast_strides(b, shape_.size())),
        broadcasts_(a != b) {}

  Expected expect(InputData inputs, size_t /*output*/, int64_t index) const override {
    const DType dtype = signature().dtype;
    const double sum = load_element(dtype, inputs[0], source_index(index, a_strides_)) +
                       load_element(dtype, inputs[1], source_index(index, b_strides_));
    return {sum, rounding_tolerance(dtype, sum)};
  }

 private:
  int64_t source_index(int64_t index, const Shape& strides) const {
    if (!broadcasts_) return index;
    int64_t source = 0;
    for (size_t axis = shape_.size(); axis-- > 0; index /= shape_[axis]) {
      source += index % shape_[axis] * strides[axis];
    }
    return source;
  }

  Shape shape_;
  Shape a_strides_;
  Shape b_strides_;
  bool broadcasts_;
};

std::unique_ptr<Problem> parse_add(std::string_view text, DType dtype) {
  const AddShape shape = AddShape::parse(text);
  return std::make_unique<Add>(shape.a, shape.b, dtype);
}

}  // namespace

Operator add_operator() {
  return {
      .name = "add",
      .summary = "c = a + b, with broadcasting",
      .shape_syntax = "1024x1024 (any rank), or 8x512x768+768 to broadcast",
      .default_shapes = {"32x32", "256x256", "1024x1024"},
      .dtypes = {DType::kFloat32, DType::kFloat16, DType::kBFloat16},
      .parse = parse_add,
  };
}

}  // namespace opgauge
