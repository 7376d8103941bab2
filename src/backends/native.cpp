#include <fmt/core.h>

#include <array>

#include "backends/common/backend.h"
#include "backends/common/call.h"
#include "base/text.h"
#include "kernels/cpu/add.h"
#include "kernels/cpu/matmul/matmul.h"

namespace opgauge::backend {
namespace {

class Native : public Runner {
 public:
  Native(std::unique_ptr<cpu::Kernel> kernel, const opgauge_call& call)
      : kernel_(std::move(kernel)) {
    if (call.parameter_count == 0) return;
    std::vector<std::string> pairs;
    for (const auto& [name, value] : kernel_->parameters())
      pairs.push_back(fmt::format("{}={}", name, value));
    note = "ran with " + join(pairs, ",");
  }

  void run(const opgauge_call& call) override {
    std::array<const void*, 4> inputs{};
    std::array<void*, 2> outputs{};
    for (int i = 0; i < call.input_count; ++i) inputs[i] = call.inputs[i].data;
    for (int i = 0; i < call.output_count; ++i) outputs[i] = call.outputs[i].data;
    kernel_->run(inputs, outputs);
  }

 private:
  std::unique_ptr<cpu::Kernel> kernel_;
};

std::unique_ptr<Runner> prepare_add(const opgauge_call& call) {
  return std::make_unique<Native>(
      cpu::make_add(cpu::kernels_for(selected_isa()), shape_of(call.inputs[0]),
                    shape_of(call.inputs[1]), dtype_of(call.outputs[0]), call.threads,
                    parameters_of(call)),
      call);
}

std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call) {
  return std::make_unique<Native>(
      cpu::make_matmul(cpu::kernels_for(selected_isa()), matmul_shape_of(call),
                       dtype_of(call.outputs[0]), call.threads, parameters_of(call)),
      call);
}

}  // namespace

std::string describe() {
  return fmt::format("opgauge {} ({})", OPGAUGE_VERSION, name_of(selected_isa()));
}

std::vector<OperatorEntry> supported_operators() {
  return {{"add", prepare_add}, {"matmul", prepare_matmul}};
}

}  // namespace opgauge::backend
