// libcublasLt.so, with the plainest product that its descriptors describe. The compiler holds each
// definition to NVIDIA's own declaration.

#include <cublasLt.h>

#include <array>
#include <cstring>
#include <map>

#include "machine.h"
#include "tensor/dtype.h"

using opgauge::DType;

namespace {

/// Of the algorithms that the heuristic offers. Its first is not the fastest.
constexpr std::array kSeconds{30e-6, 10e-6, 20e-6};

struct Layout {
  DType dtype;
  int64_t rows;
  int64_t columns;
  int64_t leading;
  int32_t batch = 1;
  int64_t batch_stride = 0;

  int64_t offset(int64_t item, int64_t row, int64_t column, bool transposed = false) const {
    return item * batch_stride + (transposed ? row * leading + column : column * leading + row);
  }
};

struct Product {
  cudaDataType_t scale;
  int32_t transpose_a = CUBLAS_OP_N;
  int32_t transpose_b = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  void* bias = nullptr;
};

struct Preference {
  uint64_t workspace_bytes = 0;
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
};

DType dtype_of(cudaDataType_t type) {
  static const std::map<cudaDataType_t, DType> types{{CUDA_R_32F, DType::kFloat32},
                                                     {CUDA_R_64F, DType::kFloat64},
                                                     {CUDA_R_16F, DType::kFloat16},
                                                     {CUDA_R_16BF, DType::kBFloat16},
                                                     {CUDA_R_8I, DType::kInt8},
                                                     {CUDA_R_32I, DType::kInt32},
                                                     {CUDA_R_8F_E4M3, DType::kFloat8E4M3},
                                                     {CUDA_R_8F_E5M2, DType::kFloat8E5M2}};
  return types.at(type);
}

template <typename Own, typename Handle>
Own& own(Handle handle) {
  return *reinterpret_cast<Own*>(handle);
}

template <typename Own, typename Handle>
cublasStatus_t create(Handle* handle, Own value) {
  *handle = reinterpret_cast<Handle>(new Own(value));
  return CUBLAS_STATUS_SUCCESS;
}

template <typename Own, typename Handle>
cublasStatus_t destroy(Handle handle) {
  delete &own<Own>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

template <typename Field>
cublasStatus_t assign(Field& field, const void* value, size_t size) {
  if (size != sizeof(Field)) return CUBLAS_STATUS_INTERNAL_ERROR;
  std::memcpy(static_cast<void*>(&field), value, size);
  return CUBLAS_STATUS_SUCCESS;
}

struct Matrix {
  Layout layout;
  const void* address;
};

void multiply(const Product& product, double alpha, const Matrix& a, const Matrix& b,
              const Matrix& d) {
  const auto data = [](const void* address) { return stand_in::behind(address).data(); };
  const bool flips_a = product.transpose_a == CUBLAS_OP_T;
  const bool flips_b = product.transpose_b == CUBLAS_OP_T;
  const auto [dtype, rows, columns, leading, batch, stride] = d.layout;
  const std::array inputs{data(a.address), data(b.address), data(product.bias)};
  for (int64_t i = 0; i < batch * rows * columns; ++i) {
    const int64_t item = i / rows / columns;
    const int64_t row = i % rows;
    const int64_t column = i / rows % columns;
    double sum = 0;
    for (int64_t p = 0; p < (flips_a ? a.layout.rows : a.layout.columns); ++p) {
      sum += load_element(a.layout.dtype, inputs[0], a.layout.offset(item, row, p, flips_a)) *
             load_element(b.layout.dtype, inputs[1], b.layout.offset(item, p, column, flips_b));
    }
    const bool has_bias = product.epilogue == CUBLASLT_EPILOGUE_BIAS;
    store_element(dtype, data(d.address), d.layout.offset(item, row, column),
                  alpha * sum + (has_bias ? load_element(dtype, inputs[2], row) : 0));
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) { return create(handle, 0); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy<int>(handle); }

cublasStatus_t cublasLtGetProperty(libraryPropertyType part, int* value) {
  *value = part == MAJOR_VERSION ? 13 : 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  // No TF32, and no sums in 16 bits.
  const std::map<cudaDataType_t, cublasComputeType_t> exact{{CUDA_R_32F, CUBLAS_COMPUTE_32F},
                                                            {CUDA_R_64F, CUBLAS_COMPUTE_64F},
                                                            {CUDA_R_32I, CUBLAS_COMPUTE_32I}};
  return exact.at(scale) == compute ? create(product, Product{scale})
                                    : CUBLAS_STATUS_INTERNAL_ERROR;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product) {
  return destroy<Product>(product);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t size) {
  auto& product = own<Product>(handle);
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSA) return assign(product.transpose_a, value, size);
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSB) return assign(product.transpose_b, value, size);
  if (attribute == CUBLASLT_MATMUL_DESC_EPILOGUE) return assign(product.epilogue, value, size);
  if (attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER) return assign(product.bias, value, size);
  return CUBLAS_STATUS_INTERNAL_ERROR;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return create(layout, Layout{dtype_of(type), static_cast<int64_t>(rows),
                               static_cast<int64_t>(columns), leading});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy<Layout>(layout);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t size) {
  auto& layout = own<Layout>(handle);
  if (attribute == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) return assign(layout.batch, value, size);
  if (attribute != CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) return CUBLAS_STATUS_INTERNAL_ERROR;
  return assign(layout.batch_stride, value, size);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(preference, Preference{});
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy<Preference>(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t size) {
  auto& preference = own<Preference>(handle);
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) {
    return assign(preference.workspace_bytes, value, size);
  }
  if (attribute != CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) return CUBLAS_STATUS_INTERNAL_ERROR;
  return assign(preference.reductions, value, size);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t product, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t /*b*/, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t preference, int /*wanted*/, cublasLtMatmulHeuristicResult_t* offers,
    int* count) {
  const auto [workspace_bytes, reductions] = own<Preference>(preference);
  if (size_of(own<Layout>(d).dtype) == 2 && reductions != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) {
    return CUBLAS_STATUS_INTERNAL_ERROR;
  }
  // As on Hopper, types of 8 bits come in one layout.
  if (size_of(own<Layout>(a).dtype) == 1 && own<Product>(product).transpose_a != CUBLAS_OP_T) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  for (*count = 0; *count < std::ssize(kSeconds); ++*count) {
    offers[*count] = {{{static_cast<uint64_t>(*count)}}, workspace_bytes, CUBLAS_STATUS_SUCCESS, 1};
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t handle,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* /*c*/, cublasLtMatrixLayout_t /*c_layout*/, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  const auto& product = own<Product>(handle);
  const DType scale = dtype_of(product.scale);
  if (stand_in::enter_context(__func__) != 0 || load_element(scale, beta, 0) != 0 ||
      stand_in::behind(workspace).size() < workspace_bytes) {
    return CUBLAS_STATUS_EXECUTION_FAILED;
  }
  stand_in::enqueue(
      stream, stand_in::Seconds(kSeconds.at(algorithm->data[0])),
      std::bind_front(multiply, product, load_element(scale, alpha, 0),
                      Matrix{own<Layout>(a_layout), a}, Matrix{own<Layout>(b_layout), b},
                      Matrix{own<Layout>(d_layout), d}));
  return CUBLAS_STATUS_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
