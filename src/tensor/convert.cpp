#include "tensor/convert.h"

#include "base/vectorized.h"

namespace opgauge {
namespace {

template <typename From, typename To>
OPGAUGE_VECTORIZED void convert(const void* from, void* to, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    static_cast<To*>(to)[i] = value_as<To>(static_cast<const From*>(from)[i]);
  }
}

}  // namespace

void convert_elements(DType from_type, const void* from, DType to_type, void* to, int64_t count) {
  if (to_type == DType::kFloat32) {
    visit(from_type, [&]<typename T>(T) { convert<T, float>(from, to, count); });
  } else if (to_type == DType::kFloat64) {
    visit(from_type, [&]<typename T>(T) { convert<T, double>(from, to, count); });
  } else if (from_type == DType::kFloat32) {
    visit(to_type, [&]<typename T>(T) { convert<float, T>(from, to, count); });
  } else {
    visit(to_type, [&]<typename T>(T) { convert<double, T>(from, to, count); });
  }
}

}  // namespace opgauge
