#pragma once

#include <algorithm>
#include <utility>

#include "backends/common/backend.h"
#include "backends/common/call.h"

namespace opgauge::backend {

/// Makes a matmul, all of type T, of a BLAS-like `gemm(shape, a, b, beta, c)`, which knows no batch
/// and no bias: the bias is copied into c first, and beta is 1.
template <typename T, typename Gemm>
class GemmLoop : public Runner {
 public:
  GemmLoop(const opgauge_call& call, Gemm gemm)
      : s_(matmul_shape_of(call)), gemm_(std::move(gemm)) {
    const DType wanted = sizeof(T) == 8 ? DType::kFloat64 : DType::kFloat32;
    if (dtype_of(call.inputs[0]) != wanted) throw Unsupported("has no product for this type");
  }

  void run(const opgauge_call& call) override {
    for (int64_t item = 0; item < s_.batch; ++item) {
      T* c = static_cast<T*>(call.outputs[0].data) + item * s_.m * s_.n;
      for (int64_t row = 0; s_.bias && row < s_.m; ++row) {
        std::copy_n(static_cast<const T*>(call.inputs[2].data), s_.n, c + row * s_.n);
      }
      gemm_(s_, static_cast<const T*>(call.inputs[0].data) + item * s_.m * s_.k,
            static_cast<const T*>(call.inputs[1].data) + item * s_.k * s_.n, T(s_.bias ? 1 : 0), c);
    }
  }

 private:
  MatmulShape s_;
  Gemm gemm_;
};

template <typename T, typename Gemm>
std::unique_ptr<Runner> make_gemm_loop(const opgauge_call& call, Gemm gemm) {
  return std::make_unique<GemmLoop<T, Gemm>>(call, std::move(gemm));
}

}  // namespace opgauge::backend
