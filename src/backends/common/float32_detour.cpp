#include <fmt/core.h>

#include "backends/common/call.h"
#include "backends/common/routes.h"
#include "device/host_limits.h"
#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/scratch.h"

namespace opgauge::backend {
namespace {

/// Runs a float32 route on copies. The conversions are our own vectorised ones, so that a peer
/// loses no more to them than it must.
class Float32Detour : public Runner {
 public:
  Float32Detour(const Route& route, const opgauge_call& call, ParallelLoop loop)
      : kernels_(cpu::kernels_for(best_isa()).of(dtype_of(call.outputs[0]))),
        loop_(loop),
        inputs_(widened(call.inputs, call.input_count)),
        outputs_(widened(call.outputs, call.output_count)),
        wide_call_(call) {
    wide_call_.inputs = inputs_.data();
    wide_call_.outputs = outputs_.data();
    inner_ = route.prepare(wide_call_);
    note = fmt::format("converts {} to float32 and back, inside its timing",
                       info(dtype_of(call.outputs[0])).name);
  }

  void run(const opgauge_call& call) override {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const auto* narrow = static_cast<const uint16_t*>(call.inputs[i].data);
      auto* wide = static_cast<float*>(inputs_[i].data);
      over_elements(inputs_[i], [&](int64_t begin, int64_t end) {
        kernels_.widen({narrow + begin, 0, 1, end - begin}, wide + begin, 0);
      });
    }
    inner_->run(wide_call_);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      auto* narrow = static_cast<uint16_t*>(call.outputs[i].data);
      const auto* wide = static_cast<const float*>(outputs_[i].data);
      over_elements(outputs_[i], [&](int64_t begin, int64_t end) {
        kernels_.narrow(wide + begin, narrow + begin, end - begin);
      });
    }
  }

 private:
  static void check_room(int64_t bytes) {
    constexpr int64_t kWorthAsking = 64 << 20;
    if (bytes >= kWorthAsking && bytes > available_host_memory()) {
      throw Unsupported("there is no memory left for float32 copies of the tensors");
    }
  }

  std::vector<DLTensor> widened(const DLTensor* tensors, int count) {
    std::vector<DLTensor> copies(tensors, tensors + count);
    for (DLTensor& copy : copies) {
      check_room(opgauge_element_count(&copy) * size_of(DType::kFloat32));
      copy.dtype = info(DType::kFloat32).dlpack;
      copy.data = buffers_.emplace_back(opgauge_element_count(&copy)).data();
    }
    return copies;
  }

  template <typename Work>
  void over_elements(const DLTensor& tensor, const Work& work) const {
    constexpr int64_t kWorthThreads = 32768;
    const int64_t count = opgauge_element_count(&tensor);
    if (loop_ != nullptr && count >= kWorthThreads) {
      loop_(count, std::cref(work));
    } else {
      work(0, count);
    }
  }

  const cpu::TypedKernels& kernels_;
  ParallelLoop loop_;
  std::vector<cpu::Scratch> buffers_;
  std::vector<DLTensor> inputs_;
  std::vector<DLTensor> outputs_;
  opgauge_call wide_call_;
  std::unique_ptr<Runner> inner_;
};

}  // namespace

std::vector<Route> with_float32_detours(std::vector<Route> routes, const opgauge_call& call,
                                        ParallelLoop loop) {
  if (dtype_of(call.outputs[0]) == DType::kFloat32) return routes;
  for (const Route& route : std::vector(routes)) {
    routes.push_back({route.name + "-float32", [route, loop](const opgauge_call& narrow) {
                        return std::make_unique<Float32Detour>(route, narrow, loop);
                      }});
  }
  return routes;
}

}  // namespace opgauge::backend
