#include <algorithm>
#include <array>
#include <limits>

#include "backends/common/call.h"
#include "backends/cuda/support.h"
#include "ops/conv_shape.h"
#include "ops/pool_shape.h"

// The numbers are those of cudnn.h, which the tests' stand-in is compiled against.

namespace opgauge::backend {
namespace {

const CudaLibrary& library() {
  // The families of BAD_PARAM and NOT_SUPPORTED.
  const auto declines = [](int status) { return status >= 2000 && status < 4000; };
  static const CudaLibrary cudnn({"cuDNN",
                                  "cudnn",
                                  "OPGAUGE_CUDNN",
                                  "cudnn",
                                  {"libcudnn.so.9"},
                                  "cudnnGetErrorString",
                                  declines});
  return cudnn;
}

gpu::Handle make(const std::string& kind) {
  return library().make("Create" + kind, "Destroy" + kind);
}

std::shared_ptr<void> handle_for(const opgauge_call& call) {
  gpu::Handle handle = make("");
  library().call("SetStream", handle.get(), call.stream);
  return handle;
}

int data_type(DType dtype) {
  constexpr std::array<std::pair<DType, int>, 4> kCodes{
      {{DType::kFloat32, 0}, {DType::kFloat64, 1}, {DType::kFloat16, 2}, {DType::kBFloat16, 9}}};
  const auto* found = std::ranges::find(kCodes, dtype, &std::pair<DType, int>::first);
  if (found == kCodes.end()) throw Unsupported(fmt::format("has no {}", info(dtype).name));
  return found->second;
}

std::vector<int> narrowed(const Shape& numbers) {
  if (std::ranges::max(numbers) > std::numeric_limits<int>::max()) {
    throw Unsupported("cuDNN's sizes and strides have 32 bits");
  }
  return {numbers.begin(), numbers.end()};
}

gpu::Handle tensor(DType dtype, const Shape& shape, const Shape& strides) {
  gpu::Handle made = make("TensorDescriptor");
  library().call("SetTensorNdDescriptor", made.get(), data_type(dtype),
                 static_cast<int>(shape.size()), narrowed(shape).data(), narrowed(strides).data());
  return made;
}

gpu::Handle tensor(const DLTensor& given) {
  return tensor(dtype_of(given), shape_of(given), strides_of(given));
}

std::vector<int> padding_of(const Windows& s) {
  for (const WindowAxis& axis : {s.d, s.h, s.w}) {
    if (axis.out == (axis.size + 2 * axis.pad_left - axis.span()) / axis.stride + 1 &&
        axis.pad_left == axis.pad_right) {
      continue;
    }
    throw Unsupported("cuDNN pads both sides alike, and has no ceil_mode");
  }
  return narrowed(s.each(&WindowAxis::pad_left));
}

class Convolution : public Runner {
 public:
  Convolution(std::shared_ptr<void> handle, int algorithm, const opgauge_call& call)
      : handle_(std::move(handle)),
        algorithm_(algorithm),
        x_(tensor(call.inputs[0])),
        y_(tensor(call.outputs[0])) {
    const ConvShape s = ConvShape::parse(shape_text_of(call));
    const DType dtype = dtype_of(call.inputs[0]);
    describe_filters(s, call.inputs[1]);
    library().call("GetConvolutionForwardWorkspaceSize", handle_.get(), x_.get(), filters_.get(),
                   convolution_.get(), y_.get(), algorithm, &workspace_bytes_);
    constexpr int64_t kMostWorkspace = int64_t{2} << 30;
    if (workspace_bytes_ > kMostWorkspace) throw Unsupported("needs over 2 GiB of workspace");
    workspace_ = driver_of(call).allocate(workspace_bytes_);
    if (s.bias) describe_bias(s, dtype, call);
    convolve(call);  // It may decline only now.
  }

  void run(const opgauge_call& call) override { convolve(call); }

 private:
  void describe_filters(const ConvShape& s, const DLTensor& weights) {
    constexpr int kCrossCorrelation = 1;
    constexpr int kTensorCores = 1;
    constexpr int kNoTensorCores = 3;  // They would take float32 as TF32.
    const DType dtype = dtype_of(weights);
    library().call("SetFilterNdDescriptor", filters_.get(), data_type(dtype),
                   s.channels_last ? 1 : 0, weights.ndim, narrowed(shape_of(weights)).data());
    library().call("SetConvolutionNdDescriptor", convolution_.get(), s.rank, padding_of(s).data(),
                   narrowed(s.each(&WindowAxis::stride)).data(),
                   narrowed(s.each(&WindowAxis::dilation)).data(), kCrossCorrelation,
                   data_type(DType::kFloat32));
    library().call("SetConvolutionGroupCount", convolution_.get(), static_cast<int>(s.groups));
    library().call("SetConvolutionMathType", convolution_.get(),
                   dtype == DType::kFloat32 ? kNoTensorCores : kTensorCores);
  }

  /// The bias is fused, since a second pass would round twice.
  void describe_bias(const ConvShape& s, DType dtype, const opgauge_call& call) {
    constexpr int kIdentity = 5;
    constexpr int kPassNanOn = 1;
    bias_ = tensor(dtype, {1, s.k, 1, 1},
                   s.channels_last ? Shape{s.k, 1, s.k, s.k} : Shape{s.k, 1, 1, 1});
    activation_ = make("ActivationDescriptor");
    library().call("SetActivationDescriptor", activation_.get(), kIdentity, kPassNanOn, 0.0);
    // It adds this, times 0. The output itself would not do, as it starts as NaN.
    const int64_t bytes = opgauge_element_count(call.outputs) * size_of(dtype);
    zeros_ = driver_of(call).allocate(bytes);
    driver_of(call).fill(gpu::address_of(zeros_), 0, bytes, call.stream);
  }

  void convolve(const opgauge_call& call) const {
    const auto [one, zero] = factors_in(DType::kFloat32);
    const auto forward = [&, one = one, zero = zero](const char* name, auto... more) {
      library().call(name, handle_.get(), one, x_.get(), call.inputs[0].data, filters_.get(),
                     call.inputs[1].data, convolution_.get(), algorithm_, workspace_.get(),
                     workspace_bytes_, zero, more..., y_.get(), call.outputs[0].data);
    };
    if (!bias_) return forward("ConvolutionForward");
    forward("ConvolutionBiasActivationForward", y_.get(), zeros_.get(), bias_.get(),
            call.inputs[2].data, activation_.get());
  }

  std::shared_ptr<void> handle_;
  int algorithm_;
  gpu::Handle x_;
  gpu::Handle y_;
  gpu::Handle filters_ = make("FilterDescriptor");
  gpu::Handle convolution_ = make("ConvolutionDescriptor");
  int64_t workspace_bytes_ = 0;
  gpu::Handle workspace_;
  gpu::Handle bias_;
  gpu::Handle activation_;
  gpu::Handle zeros_;
};

std::unique_ptr<Runner> prepare_conv(const opgauge_call& call) {
  constexpr std::array kAlgorithms{
      "implicit-gemm", "implicit-precomp-gemm", "gemm", "direct", "fft", "fft-tiling",
      "winograd",      "winograd-nonfused"};
  // The transforms lose more bits than the check allows a plain sum, so they must be asked for.
  constexpr int kPlainSums = 4;
  const int count = parameters_of(call).contains("route") ? std::ssize(kAlgorithms) : kPlainSums;
  const std::shared_ptr<void> handle = handle_for(call);
  std::vector<Route> routes;
  routes.reserve(count);
  for (int algorithm = 0; algorithm < count; ++algorithm) {
    routes.push_back({kAlgorithms[algorithm], [&, algorithm](const opgauge_call& same) {
                        return std::make_unique<Convolution>(handle, algorithm, same);
                      }});
  }
  return fastest_on_gpu(routes, call);
}

int pooling_mode(const PoolShape& s) {
  if (s.reduce == Reduce::kMin || s.reduce == Reduce::kSum) {
    throw Unsupported("cuDNN has only max and average pooling");
  }
  if (s.has_index()) throw Unsupported("cuDNN's pooling gives no index");
  if (s.out_type != s.in_type ||
      (!s.selects() && s.compute_type == DType::kFloat64 && s.in_type != DType::kFloat64)) {
    throw Unsupported("cuDNN's pooling keeps to the input's type");
  }
  if (std::ranges::max(s.each(&WindowAxis::dilation)) > 1) {
    throw Unsupported("cuDNN's pooling has no dilation");
  }
  if (s.reduce == Reduce::kMax) return 0;
  return s.count_include_pad ? 1 : 2;
}

class Pooling : public Runner {
 public:
  explicit Pooling(const opgauge_call& call)
      : x_(tensor(call.inputs[0])), y_(tensor(call.outputs[0])) {
    const DLTensor& x = call.inputs[0];
    const PoolShape s = PoolShape::parse(shape_text_of(call), x.ndim - 2, dtype_of(x));
    SettingsReader(parameters_of(call)).reject_unknown("parameter");
    library().call("SetPoolingNdDescriptor", pooling_.get(), pooling_mode(s),
                   s.propagates_nan ? 1 : 0, s.rank, narrowed(s.each(&WindowAxis::window)).data(),
                   padding_of(s).data(), narrowed(s.each(&WindowAxis::stride)).data());
    factors_ = factors_in(s.in_type);
    handle_ = handle_for(call);
  }

  void run(const opgauge_call& call) override {
    library().call("PoolingForward", handle_.get(), pooling_.get(), factors_.one, x_.get(),
                   call.inputs[0].data, factors_.zero, y_.get(), call.outputs[0].data);
  }

 private:
  gpu::Handle x_;
  gpu::Handle y_;
  gpu::Handle pooling_ = make("PoolingDescriptor");
  Factors factors_{};
  std::shared_ptr<void> handle_;
};

std::unique_ptr<Runner> prepare_pool(const opgauge_call& call) {
  return std::make_unique<Pooling>(call);
}

}  // namespace

std::string describe() { return library().version(); }

std::vector<OperatorEntry> supported_operators() {
  return {{"conv2d", prepare_conv}, {"pool2d", prepare_pool}, {"pool3d", prepare_pool}};
}

}  // namespace opgauge::backend
