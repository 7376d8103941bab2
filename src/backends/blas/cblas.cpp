#include "backends/blas/cblas.h"

#include <limits>

#include "backends/common/gemm_loop.h"
#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/scratch.h"

namespace opgauge::backend::blas {
namespace {

constexpr int kRowMajor = 101;
constexpr int transposed(bool is) { return is ? 112 : 111; }

template <typename T>
using Gemm = void(int, int, int, int, int, int, T, const void*, int, const void*, int, T, T*, int);
template <typename T>
using Gemv = void(int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
using Copy = void(int, const float*, int, float*, int);
using Axpy = void(int, float, const float*, int, float*, int);
using VectorAdd = void(int, const float*, const float*, float*);

int as_int(int64_t size) {
  if (size > std::numeric_limits<int>::max()) throw Unsupported("CBLAS sizes end at 2^31 - 1");
  return static_cast<int>(size);
}

template <typename T>
void call_gemm(Gemm<T>* gemm, const MatmulShape& s, const void* a, const void* b, T beta, T* c) {
  gemm(kRowMajor, transposed(s.transpose_a), transposed(s.transpose_b), as_int(s.m), as_int(s.n),
       as_int(s.k), 1, a, as_int(s.lda()), b, as_int(s.ldb()), beta, c, as_int(s.n));
}

template <typename T>
std::unique_ptr<Runner> gemm_route(const Library& library, const char* name,
                                   const opgauge_call& call) {
  return make_gemm_loop<T>(call, [gemm = library.require<Gemm<T>>(name)](
                                     const MatmulShape& s, const T* a, const T* b, T beta, T* c) {
    call_gemm(gemm, s, a, b, beta, c);
  });
}

template <typename T>
std::unique_ptr<Runner> gemv_route(const Library& library, const char* name,
                                   const opgauge_call& call) {
  const MatmulShape shape = matmul_shape_of(call);
  if (shape.m != 1 && shape.n != 1) throw Unsupported("gemv needs m=1 or n=1");
  return make_gemm_loop<T>(call, [gemv = library.require<Gemv<T>>(name)](
                                     const MatmulShape& s, const T* a, const T* b, T beta, T* c) {
    const bool matrix_is_b = s.m == 1;
    const bool depth_first = matrix_is_b ? !s.transpose_b : s.transpose_a;
    const int outputs = as_int(s.m * s.n);
    const int columns = depth_first ? outputs : as_int(s.k);
    gemv(kRowMajor, transposed(depth_first), depth_first ? as_int(s.k) : outputs, columns, 1,
         matrix_is_b ? b : a, columns, matrix_is_b ? a : b, 1, beta, c, 1);
  });
}

/// 16-bit inputs to float32 sums, which are then rounded.
class MixedGemm : public Runner {
 public:
  MixedGemm(const Library& library, const opgauge_call& call)
      : s_(matmul_shape_of(call)),
        kernels_(cpu::kernels_for(best_isa()).of(dtype_of(call.outputs[0]))),
        gemm_(find_gemm(library, dtype_of(call.inputs[0]))),
        sums_(s_.m * s_.n) {}

  void run(const opgauge_call& call) override {
    const auto item_of = [](const DLTensor& tensor, int64_t offset) {
      return static_cast<uint16_t*>(tensor.data) + offset;
    };
    for (int64_t item = 0; item < s_.batch; ++item) {
      if (s_.bias) kernels_.widen({call.inputs[2].data, 0, s_.m, s_.n}, sums_.data(), s_.n);
      call_gemm(gemm_, s_, item_of(call.inputs[0], item * s_.m * s_.k),
                item_of(call.inputs[1], item * s_.k * s_.n), s_.bias ? 1.0F : 0.0F,
                sums_.data<float>());
      kernels_.narrow(sums_.data(), item_of(call.outputs[0], item * s_.m * s_.n), s_.m * s_.n);
    }
  }

 private:
  static Gemm<float>* find_gemm(const Library& library, DType dtype) {
    if (size_of(dtype) != 2) throw Unsupported("takes only 16-bit types");
    const bool is_half = dtype == DType::kFloat16;
    auto* mkl =
        library.find<Gemm<float>>(is_half ? "cblas_gemm_f16f16f32" : "cblas_gemm_bf16bf16f32");
    return mkl != nullptr ? mkl
                          : library.require<Gemm<float>>(is_half ? "cblas_shgemm" : "cblas_sbgemm");
  }

  MatmulShape s_;
  const cpu::TypedKernels& kernels_;
  Gemm<float>* gemm_;
  cpu::Scratch sums_;
};

template <typename Add>
class FlatAdd : public Runner {
 public:
  FlatAdd(const opgauge_call& call, Add add)
      : count_(as_int(opgauge_element_count(&call.outputs[0]))), add_(std::move(add)) {
    if (dtype_of(call.outputs[0]) != DType::kFloat32) throw Unsupported("takes only float32");
    if (opgauge_element_count(&call.inputs[0]) != count_ ||
        opgauge_element_count(&call.inputs[1]) != count_) {
      throw Unsupported("BLAS does not broadcast");
    }
  }

  void run(const opgauge_call& call) override {
    add_(count_, static_cast<const float*>(call.inputs[0].data),
         static_cast<const float*>(call.inputs[1].data), static_cast<float*>(call.outputs[0].data));
  }

 private:
  int count_;
  Add add_;
};

std::unique_ptr<Runner> copy_and_axpy(const Library& library, const opgauge_call& call) {
  auto add = [copy = library.require<Copy>("cblas_scopy"),
              axpy = library.require<Axpy>("cblas_saxpy")](int count, const float* a,
                                                           const float* b, float* c) {
    copy(count, a, 1, c, 1);
    axpy(count, 1, b, 1, c, 1);
  };
  return std::make_unique<FlatAdd<decltype(add)>>(call, add);
}

}  // namespace

std::vector<Route> matmul_routes(const Library& library) {
  return {
      {"mixed",
       [&](const opgauge_call& call) { return std::make_unique<MixedGemm>(library, call); }},
      {"dgemv",
       [&](const opgauge_call& call) { return gemv_route<double>(library, "cblas_dgemv", call); }},
      {"dgemm",
       [&](const opgauge_call& call) { return gemm_route<double>(library, "cblas_dgemm", call); }},
      {"sgemv",
       [&](const opgauge_call& call) { return gemv_route<float>(library, "cblas_sgemv", call); }},
      {"sgemm",
       [&](const opgauge_call& call) { return gemm_route<float>(library, "cblas_sgemm", call); }},
  };
}

std::vector<Route> add_routes(const Library& library) {
  return {
      {"vsadd",
       [&](const opgauge_call& call) {
         return std::make_unique<FlatAdd<VectorAdd*>>(call, library.require<VectorAdd>("vsAdd"));
       }},
      {"saxpy", [&](const opgauge_call& call) { return copy_and_axpy(library, call); }},
  };
}

}  // namespace opgauge::backend::blas
