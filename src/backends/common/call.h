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

inline MatmulShape matmul_shape_of(const opgauge_call& call) {
  const DLTensor& a = call.inputs[0];
  const DLTensor& c = call.outputs[0];
  const std::string_view trans = opgauge_attribute(&call, "trans", "NN");
  return {
      .m = c.shape[c.ndim - 2],
      .n = c.shape[c.ndim - 1],
      .k = a.shape[a.ndim - 1],
      .batch = c.ndim == 3 ? c.shape[0] : 1,
      .transpose_a = trans[0] == 'T',
      .transpose_b = trans[1] == 'T',
      .bias = call.input_count == 3,
  };
}

}  // namespace opgauge::backend
