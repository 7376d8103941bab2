#include <array>
#include <map>

#include "backends/common/call.h"
#include "backends/cuda/support.h"
#include "device/gpu/facts.h"

// cuBLASLt's matrices are column-major, so it is asked for cᵀ = bᵀ · aᵀ. The numbers are those of
// cublasLt.h, which the tests' stand-in is compiled against.

namespace opgauge::backend {
namespace {

constexpr int kMostAlgorithms = 16;
constexpr uint64_t kWorkspaceBytes = 64 << 20;

enum class Attribute : uint8_t {
  kWorkspaceLimit = 1,  // Of a preference.
  kReductionSchemes = 3,
  kTransposeA = 3,  // Of a product.
  kTransposeB = 4,
  kEpilogue = 7,
  kBias = 8,
  kBatchCount = 5,  // Of a layout.
  kBatchStride = 6,
};

/// cublasLtMatmulHeuristicResult_t.
struct Offer {
  std::array<uint64_t, 8> algorithm;
  size_t workspace_bytes;
  int status;
  float waves;
  std::array<int, 4> reserved;
};

/// A driver for CUDA 12 cannot run the library for 13.
std::vector<std::string> library_files() {
  std::vector<std::string> files{"libcublasLt.so.12"};
  if (gpu::facts_of(gpu::Driver("cuda")).cuda_version >= 13000) {
    files.insert(files.begin(), "libcublasLt.so.13");
  }
  return files;
}

const CudaLibrary& library() {
  // INVALID_VALUE, ARCH_MISMATCH and NOT_SUPPORTED.
  const auto declines = [](int status) { return status == 7 || status == 8 || status == 15; };
  static const std::vector<std::string> files = library_files();
  static const CudaLibrary cublas({"cuBLASLt", "cublasLt", "OPGAUGE_CUBLAS", "cublas", files,
                                   "cublasLtGetStatusName", declines});
  return cublas;
}

int data_type(DType dtype) {
  using enum DType;
  static const std::map<DType, int> codes{{kFloat32, 0},     {kFloat64, 1},    {kFloat16, 2},
                                          {kInt8, 3},        {kInt32, 10},     {kBFloat16, 14},
                                          {kFloat8E4M3, 28}, {kFloat8E5M2, 29}};
  return codes.at(dtype);
}

/// Sums are in float32, with no TF32, unless the type is wider or an integer.
DType sum_type(DType dtype) {
  if (dtype == DType::kInt8) return DType::kInt32;
  return dtype == DType::kFloat64 ? dtype : DType::kFloat32;
}

int compute_type(DType sums) {
  if (sums == DType::kInt32) return 72;
  return sums == DType::kFloat64 ? 70 : 68;
}

template <typename... Arguments>
gpu::Handle make(const std::string& kind, Arguments... arguments) {
  return library().make(kind + "Create", kind + "Destroy", arguments...);
}

template <typename Value>
void set(const std::string& kind, const gpu::Handle& thing, Attribute attribute, Value value) {
  library().call(kind + "SetAttribute", thing.get(), static_cast<int>(attribute),
                 static_cast<const void*>(&value), sizeof(Value));
}

/// `width` and `height` are the matrix's as it lies in memory, row by row.
gpu::Handle layout(DType dtype, int64_t width, int64_t height, int64_t batch) {
  gpu::Handle made = make("MatrixLayout", data_type(dtype), width, height, width);
  if (batch == 1) return made;
  set("MatrixLayout", made, Attribute::kBatchCount, static_cast<int32_t>(batch));
  set("MatrixLayout", made, Attribute::kBatchStride, width * height);
  return made;
}

/// One problem as the library knows it, with the algorithms that its heuristic offers.
class Product {
 public:
  Product(const opgauge_call& call, const MatmulShape& s, DType dtype)
      : factors_(factors_in(sum_type(dtype))),
        handle_(make("")),
        product_(make("MatmulDesc", compute_type(sum_type(dtype)), data_type(sum_type(dtype)))),
        a_(layout(dtype, s.lda(), s.transpose_a ? s.k : s.m, s.batch)),
        b_(layout(dtype, s.ldb(), s.transpose_b ? s.n : s.k, s.batch)),
        c_(layout(product_type_of(dtype), s.n, s.m, s.batch)),
        workspace_(driver_of(call).allocate(kWorkspaceBytes)) {
    constexpr uint32_t kAddBias = 4;
    set("MatmulDesc", product_, Attribute::kTransposeA, int32_t{s.transpose_b ? 1 : 0});
    set("MatmulDesc", product_, Attribute::kTransposeB, int32_t{s.transpose_a ? 1 : 0});
    if (s.bias) set("MatmulDesc", product_, Attribute::kEpilogue, kAddBias);
    point_to_bias(call);
    ask_heuristic(product_type_of(dtype) == sum_type(dtype));
  }

  int offered() const { return static_cast<int>(offers_.size()); }

  void multiply(const opgauge_call& call, int algorithm) const {
    point_to_bias(call);
    void* c = call.outputs[0].data;
    library().call("Matmul", handle_.get(), product_.get(), factors_.one, call.inputs[1].data,
                   b_.get(), call.inputs[0].data, a_.get(), factors_.zero, c, c_.get(), c, c_.get(),
                   offers_[algorithm].algorithm.data(), workspace_.get(), kWorkspaceBytes,
                   call.stream);
  }

 private:
  void point_to_bias(const opgauge_call& call) const {
    if (call.input_count > 2) set("MatmulDesc", product_, Attribute::kBias, call.inputs[2].data);
  }

  void ask_heuristic(bool output_holds_sums) {
    constexpr uint32_t kInComputeType = 2;
    const gpu::Handle preference = make("MatmulPreference");
    set("MatmulPreference", preference, Attribute::kWorkspaceLimit, kWorkspaceBytes);
    // Otherwise split-K may round each part to the output's type before it adds them.
    if (!output_holds_sums) {
      set("MatmulPreference", preference, Attribute::kReductionSchemes, kInComputeType);
    }
    int count = 0;
    offers_.resize(kMostAlgorithms);
    library().call("MatmulAlgoGetHeuristic", handle_.get(), product_.get(), b_.get(), a_.get(),
                   c_.get(), c_.get(), preference.get(), kMostAlgorithms, offers_.data(), &count);
    offers_.resize(count);
    std::erase_if(offers_, [](const Offer& offer) { return offer.status != 0; });
  }

  Factors factors_;
  gpu::Handle handle_;
  gpu::Handle product_;
  gpu::Handle a_;
  gpu::Handle b_;
  gpu::Handle c_;
  gpu::Handle workspace_;
  std::vector<Offer> offers_;
};

class Algorithm : public Runner {
 public:
  Algorithm(std::shared_ptr<const Product> product, int number, const opgauge_call& call)
      : product_(std::move(product)), number_(number) {
    if (number >= product_->offered()) {
      throw Unsupported(
          fmt::format("cuBLASLt offers {} algorithms for this problem", product_->offered()));
    }
    product_->multiply(call, number_);  // It may decline only now.
  }

  void run(const opgauge_call& call) override { product_->multiply(call, number_); }

 private:
  std::shared_ptr<const Product> product_;
  int number_;
};

std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call) {
  const auto product =
      std::make_shared<const Product>(call, matmul_shape_of(call), dtype_of(call.inputs[0]));
  std::vector<Route> routes;
  routes.reserve(kMostAlgorithms);
  for (int number = 0; number < kMostAlgorithms; ++number) {
    routes.push_back({std::to_string(number), [&, number](const opgauge_call& same) {
                        return std::make_unique<Algorithm>(product, number, same);
                      }});
  }
  return fastest_on_gpu(routes, call);
}

}  // namespace

std::string describe() { return library().version(); }

std::vector<OperatorEntry> supported_operators() { return {{"matmul", prepare_matmul}}; }

}  // namespace opgauge::backend
