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
      : kernels_(cpu::kernels_for(best_isa())),
        loop_(loop),
        inputs_(widened(call.inputs, call.input_count)),
        outputs_(widened(call.outputs, call.output_count)),
        wide_call_(call) {
    wide_call_.inputs = inputs_.data();
    wide_call_.outputs = outputs_.data();
    inner_ = route.prepare(wide_call_);
    const DType first = dtype_of(call.inputs[0]);
    note = fmt::format("converts {} to float32 and back, inside its timing",
                       info(first != DType::kFloat32 ? first : dtype_of(call.outputs[0])).name);
  }

  void run(const opgauge_call& call) override {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!is_copied(call.inputs[i])) inputs_[i].data = call.inputs[i].data;
      convert(call.inputs[i], inputs_[i]);
    }
    inner_->run(wide_call_);
    for (size_t i = 0; i < outputs_.size(); ++i) convert(outputs_[i], call.outputs[i]);
  }

 private:
  static bool is_copied(const DLTensor& tensor) { return dtype_of(tensor) != DType::kFloat32; }

  static void check_room(int64_t bytes) {
    constexpr int64_t kWorthAsking = 64 << 20;
    if (bytes >= kWorthAsking && bytes > available_host_memory()) {
      throw Unsupported("there is no memory left for float32 copies of the tensors");
    }
  }

  std::vector<DLTensor> widened(const DLTensor* tensors, int count) {
    std::vector<DLTensor> copies(tensors, tensors + count);
    for (DLTensor& copy : copies) {
      if (!is_copied(copy)) continue;
      check_room(opgauge_element_count(&copy) * size_of(DType::kFloat32));
      copy.dtype = info(DType::kFloat32).dlpack;
      copy.data = buffers_.emplace_back(opgauge_element_count(&copy)).data();
    }
    return copies;
  }

  void convert(const DLTensor& from, const DLTensor& to) const {
    constexpr int64_t kWorthThreads = 32768;
    if (from.data == to.data) return;
    const auto work = [&, from_type = dtype_of(from), to_type = dtype_of(to)](int64_t begin,
                                                                              int64_t end) {
      kernels_.convert(from_type, advanced(from.data, begin, from_type), to_type,
                       advanced(to.data, begin, to_type), end - begin);
    };
    const int64_t count = opgauge_element_count(&from);
    if (loop_ != nullptr && count >= kWorthThreads) {
      loop_(count, std::cref(work));
    } else {
      work(0, count);
    }
  }

  const cpu::KernelSet& kernels_;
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
  const DType in = dtype_of(call.inputs[0]);
  const DType out = dtype_of(call.outputs[0]);
  if (in == DType::kFloat64 || (in == DType::kFloat32 && out == in)) return routes;
  for (const Route& route : std::vector(routes)) {
    routes.push_back({route.name + "-float32", [route, loop](const opgauge_call& narrow) {
                        return std::make_unique<Float32Detour>(route, narrow, loop);
                      }});
  }
  return routes;
}

}  // namespace opgauge::backend
