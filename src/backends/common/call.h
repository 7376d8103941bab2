#pragma once

#include <opgauge/plugin.h>

#include "base/settings.h"
#include "ops/matmul_shape.h"
#include "tensor/shape.h"

// Reads a problem back out of an opgauge_call.

namespace opgauge::backend {

inline Shape shape_of(const DLTensor& tensor) { return {tensor.shape, tensor.shape + tensor.ndim}; }

inline Shape strides_of(const DLTensor& tensor) {
  return {tensor.strides, tensor.strides + tensor.ndim};
}

inline DType dtype_of(const DLTensor& tensor) { return dtype_from_dlpack(tensor.dtype); }

inline Settings parameters_of(const opgauge_call& call) {
  Settings parameters;
  for (int i = 0; i < call.parameter_count; ++i) {
    parameters[call.parameters[i].name] = call.parameters[i].value;
  }
  return parameters;
}

inline std::string_view shape_text_of(const opgauge_call& call) {
  return opgauge_attribute(&call, "shape", "");
}

inline MatmulShape matmul_shape_of(const opgauge_call& call) {
  return MatmulShape::parse(shape_text_of(call));
}

}  // namespace opgauge::backend
