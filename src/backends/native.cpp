#include <fmt/core.h>

#include <array>

#include "backends/common/backend.h"
#include "backends/common/call.h"
#include "kernels/cpu/native.h"

namespace opgauge::backend {
namespace {

class Native : public Runner {
 public:
  explicit Native(const opgauge_call& call) {
    const Settings given = parameters_of(call);
    kernel_ = cpu::make_kernel(
        call.op, shape_text_of(call),
        {cpu::kernels_for(selected_isa()), dtype_of(call.inputs[0]), call.threads, given});
    if (given.size() > given.count("instance")) {
      note = "ran with " + format_settings(kernel_->parameters());
    }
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

std::unique_ptr<Runner> prepare(const opgauge_call& call) { return std::make_unique<Native>(call); }

}  // namespace

std::string describe() {
  return fmt::format("opgauge {} ({})", OPGAUGE_VERSION, name_of(selected_isa()));
}

std::vector<OperatorEntry> supported_operators() {
  std::vector<OperatorEntry> entries;
  for (const std::string_view name : cpu::native_operators()) entries.push_back({name, prepare});
  return entries;
}

}  // namespace opgauge::backend
