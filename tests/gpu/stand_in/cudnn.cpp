// libcudnn.so.9, with the plainest loops that its descriptors describe. The compiler holds each
// definition to NVIDIA's own declaration.

#include <cudnn.h>

#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "machine.h"
#include "tensor/dtype.h"

using opgauge::DType;

namespace {

using Numbers = std::vector<int>;

/// Any descriptor, or a handle.
struct Thing {
  DType dtype = DType::kFloat32;
  Numbers sizes;  ///< Of a tensor, or of a pooling's window.
  Numbers strides;
  Numbers pads;
  Numbers dilations;
  int groups = 1;
  int mode = 0;
  bool passes_nan = false;
  void* stream = nullptr;
};

struct Tensor {
  Thing shape;
  std::byte* data = nullptr;

  int offset(const Numbers& place) const {
    return std::inner_product(place.begin(), place.end(), shape.strides.begin(), 0);
  }
  double at(const Numbers& place) const { return load_element(shape.dtype, data, offset(place)); }
};

Thing& own(void* handle) { return *static_cast<Thing*>(handle); }

Tensor tensor(void* descriptor, const void* address) {
  return {own(descriptor), stand_in::behind(address).data()};
}

template <typename Handle>
cudnnStatus_t create(Handle* handle) {
  *handle = reinterpret_cast<Handle>(new Thing);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t destroy(void* handle) {
  delete &own(handle);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t accept_if(bool is_right) {
  return is_right ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_INTERNAL_ERROR;
}

DType dtype_of(cudnnDataType_t type) {
  static const std::map<cudnnDataType_t, DType> types{{CUDNN_DATA_FLOAT, DType::kFloat32},
                                                      {CUDNN_DATA_DOUBLE, DType::kFloat64},
                                                      {CUDNN_DATA_HALF, DType::kFloat16},
                                                      {CUDNN_DATA_BFLOAT16, DType::kBFloat16}};
  return types.at(type);
}

void for_each_place(const Numbers& sizes, const std::function<void(const Numbers&)>& visit) {
  Numbers place(sizes.size());
  for (size_t axis = 0; axis < sizes.size();) {
    visit(place);
    for (axis = 0; axis < sizes.size() && ++place[axis] == sizes[axis]; ++axis) place[axis] = 0;
  }
}

/// Moves an output's place to the input's for one tap. False if that is in the padding.
bool reach(Numbers& place, const int* tap, const Thing& window, const Tensor& x) {
  for (size_t axis = 0; axis < window.pads.size(); ++axis) {
    int& at = place[axis + 2];
    at = at * window.strides[axis] - window.pads[axis] + tap[axis] * window.dilations[axis];
    if (at < 0 || at >= x.shape.sizes[axis + 2]) return false;
  }
  return true;
}

void convolve(const Thing& window, const Tensor& x, const Tensor& w, const Tensor& bias,
              const Tensor& y) {
  const Numbers& filters = w.shape.sizes;
  for_each_place(y.shape.sizes, [&](const Numbers& out) {
    double sum = bias.data != nullptr ? bias.at({0, out[1]}) : 0;
    for_each_place({filters.begin() + 1, filters.end()}, [&](const Numbers& tap) {
      Numbers in = out;
      in[1] = out[1] / (filters[0] / window.groups) * filters[1] + tap[0];
      if (reach(in, &tap[1], window, x)) sum += x.at(in) * w.at({out[1], tap[0], tap[1], tap[2]});
    });
    store_element(y.shape.dtype, y.data, y.offset(out), sum);
  });
}

void pool(const Thing& window, const Tensor& x, const Tensor& y) {
  for_each_place(y.shape.sizes, [&](const Numbers& out) {
    double sum = 0;
    double most = -HUGE_VAL;
    int count = 0;
    for_each_place(window.sizes, [&](const Numbers& tap) {
      Numbers in = out;
      const bool is_real = reach(in, tap.data(), window, x);
      if (is_real || window.mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING) ++count;
      if (!is_real) return;
      sum += x.at(in);
      if (x.at(in) > most || (window.passes_nan && std::isnan(x.at(in)))) most = x.at(in);
    });
    store_element(y.shape.dtype, y.data, y.offset(out),
                  window.mode == CUDNN_POOLING_MAX ? most : sum / count);
  });
}

cudnnStatus_t queue_convolution(cudnnHandle_t handle, cudnnConvolutionFwdAlgo_t algorithm,
                                const Thing& window, const Tensor& x, const Tensor& w,
                                const Tensor& bias, const Tensor& y) {
  const bool is_best = algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  if (bias.data != nullptr && !is_best) return CUDNN_STATUS_NOT_SUPPORTED;
  stand_in::enqueue(own(handle).stream, stand_in::Seconds(is_best ? 100e-6 : 300e-6),
                    std::bind_front(convolve, window, x, w, bias, y));
  const bool is_float32 = x.shape.dtype == DType::kFloat32;
  return accept_if(window.mode == (is_float32 ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#define OPGAUGE_DESCRIPTOR(Kind, Handle)                                                    \
  cudnnStatus_t cudnnCreate##Kind(std::add_pointer_t<Handle> made) { return create(made); } \
  cudnnStatus_t cudnnDestroy##Kind(Handle made) { return destroy(made); }

extern "C" {

OPGAUGE_DESCRIPTOR(, cudnnHandle_t)
OPGAUGE_DESCRIPTOR(TensorDescriptor, cudnnTensorDescriptor_t)
OPGAUGE_DESCRIPTOR(FilterDescriptor, cudnnFilterDescriptor_t)
OPGAUGE_DESCRIPTOR(ConvolutionDescriptor, cudnnConvolutionDescriptor_t)
OPGAUGE_DESCRIPTOR(ActivationDescriptor, cudnnActivationDescriptor_t)
OPGAUGE_DESCRIPTOR(PoolingDescriptor, cudnnPoolingDescriptor_t)

cudnnStatus_t cudnnGetProperty(libraryPropertyType part, int* value) {
  *value = part == MAJOR_VERSION ? 9 : 0;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  own(handle).stream = stream;
  return accept_if(stream != nullptr);
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t made, cudnnDataType_t type,
                                         int rank, const int* sizes, const int* strides) {
  own(made) = {dtype_of(type), {sizes, sizes + rank}, {strides, strides + rank}};
  return accept_if(rank >= 4);
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t made, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int* sizes) {
  const int c = sizes[1];
  const int taps = sizes[2] * sizes[3];
  own(made).dtype = dtype_of(type);
  own(made).sizes = {sizes, sizes + rank};
  own(made).strides = format == CUDNN_TENSOR_NHWC ? Numbers{c * taps, 1, sizes[3] * c, c}
                                                  : Numbers{c * taps, taps, sizes[3], 1};
  return accept_if(rank == 4);
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t made, int rank,
                                              const int* pads, const int* strides,
                                              const int* dilations, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t sums) {
  own(made).strides = {strides, strides + rank};
  own(made).pads = {pads, pads + rank};
  own(made).dilations = {dilations, dilations + rank};
  return accept_if(mode == CUDNN_CROSS_CORRELATION && sums == CUDNN_DATA_FLOAT);
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t made, int groups) {
  own(made).groups = groups;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t made, cudnnMathType_t math) {
  own(made).mode = math;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetActivationDescriptor(cudnnActivationDescriptor_t /*made*/,
                                           cudnnActivationMode_t mode, cudnnNanPropagation_t nan,
                                           double /*limit*/) {
  return accept_if(mode == CUDNN_ACTIVATION_IDENTITY && nan == CUDNN_PROPAGATE_NAN);
}

cudnnStatus_t cudnnSetPoolingNdDescriptor(cudnnPoolingDescriptor_t made, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t nan, int rank, const int* window,
                                          const int* pads, const int* strides) {
  own(made).sizes = {window, window + rank};
  own(made).strides = {strides, strides + rank};
  own(made).pads = {pads, pads + rank};
  own(made).dilations = Numbers(rank, 1);
  own(made).mode = mode;
  own(made).passes_nan = nan == CUDNN_PROPAGATE_NAN;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t /*x*/, cudnnFilterDescriptor_t /*w*/,
    cudnnConvolutionDescriptor_t /*window*/, cudnnTensorDescriptor_t /*y*/,
    cudnnConvolutionFwdAlgo_t algorithm, size_t* bytes) {
  *bytes = size_t{1024} * algorithm;
  return algorithm == CUDNN_CONVOLUTION_FWD_ALGO_DIRECT ? CUDNN_STATUS_NOT_SUPPORTED
                                                        : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t x_shape, const void* x,
                                      cudnnFilterDescriptor_t w_shape, const void* w,
                                      cudnnConvolutionDescriptor_t window,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
                                      size_t workspace_bytes, const void* beta,
                                      cudnnTensorDescriptor_t y_shape, void* y) {
  if (*static_cast<const float*>(alpha) != 1 || *static_cast<const float*>(beta) != 0 ||
      workspace_bytes != size_t{1024} * algorithm ||
      stand_in::behind(workspace).size() < workspace_bytes) {
    return CUDNN_STATUS_INTERNAL_ERROR;
  }
  return queue_convolution(handle, algorithm, own(window), tensor(x_shape, x), tensor(w_shape, w),
                           {}, tensor(y_shape, y));
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void* /*alpha*/, cudnnTensorDescriptor_t x_shape, const void* x,
    cudnnFilterDescriptor_t w_shape, const void* w, cudnnConvolutionDescriptor_t window,
    cudnnConvolutionFwdAlgo_t algorithm, void* /*workspace*/, size_t /*workspace_bytes*/,
    const void* z_factor, cudnnTensorDescriptor_t z_shape, const void* z,
    cudnnTensorDescriptor_t bias_shape, const void* bias,
    cudnnActivationDescriptor_t /*activation*/, cudnnTensorDescriptor_t y_shape, void* y) {
  if (*static_cast<const float*>(z_factor) != 0 || z == y || z_shape != y_shape) {
    return CUDNN_STATUS_INTERNAL_ERROR;
  }
  return queue_convolution(handle, algorithm, own(window), tensor(x_shape, x), tensor(w_shape, w),
                           tensor(bias_shape, bias), tensor(y_shape, y));
}

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t window,
                                  const void* alpha, cudnnTensorDescriptor_t x_shape, const void* x,
                                  const void* beta, cudnnTensorDescriptor_t y_shape, void* y) {
  const DType scale = own(x_shape).dtype == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  stand_in::enqueue(own(handle).stream, stand_in::Seconds(100e-6),
                    std::bind_front(pool, own(window), tensor(x_shape, x), tensor(y_shape, y)));
  return accept_if(load_element(scale, alpha, 0) == 1 && load_element(scale, beta, 0) == 0);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
