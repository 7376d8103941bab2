#include <fmt/core.h>

#include "backends/common/call.h"
#include "backends/cuda/support.h"
#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "device/gpu/facts.h"
#include "device/gpu/libraries.h"
#include "device/gpu/module.h"
#include "kernels/cuda/native.h"
#include "kernels/cuda/nvrtc.h"

namespace opgauge::backend {
namespace {

/// One that makes what the driver can load.
const cuda::Nvrtc& compiler() {
  static const cuda::Nvrtc nvrtc = [] {
    const int newest_major = gpu::facts_of(gpu::Driver("cuda")).cuda_version / 1000;
    try {
      return cuda::Nvrtc(gpu::python_prefixes(), newest_major);
    } catch (const InputError& error) {
      throw Unsupported(error.what());
    }
  }();
  return nvrtc;
}

std::string compile(const cuda::Program& program, int capability) {
  cuda::Compiled compiled = compiler().compile(program, capability);
  if (!compiled.cubin.empty()) return std::move(compiled.cubin);
  throw std::runtime_error(fmt::format("does not compile:\n{}", trim(compiled.log)));
}

std::string cubin_of(const cuda::Program& program, int capability) {
  const auto folder = environment_variable("OPGAUGE_CACHE_DIR");
  if (!folder) return compile(program, capability);
  const std::string key = join(
      {compiler().version(), join(cuda::Nvrtc::options(capability), " "), program.text()}, "\n");
  const auto file = std::filesystem::path(*folder) / (digest_of(key) + ".cubin");
  if (auto kept = read_file(file)) return std::move(*kept);
  std::string cubin = compile(program, capability);
  write_file(file, cubin);
  return cubin;
}

std::vector<uint64_t> addresses_of(const DLTensor* tensors, int count) {
  std::vector<uint64_t> addresses(count);
  for (int i = 0; i < count; ++i) addresses[i] = reinterpret_cast<uint64_t>(tensors[i].data);
  return addresses;
}

class Native : public Runner {
 public:
  Native(const opgauge_call& call, cuda::Launch launch, int capability)
      : launch_(std::move(launch)),
        module_(driver_of(call), cubin_of(launch_.program, capability), launch_.program.entry,
                {launch_.grid, launch_.threads, static_cast<uint32_t>(launch_.shared_bytes)}),
        scratch_(driver_of(call).allocate(launch_.scratch_bytes)) {
    if (scratch_) {
      driver_of(call).fill(gpu::address_of(scratch_), 0, launch_.scratch_bytes, call.stream);
    }
    const Settings given = parameters_of(call);
    if (given.size() > given.count("instance")) {
      note = "ran with " + format_settings(launch_.parameters);
    }
  }

  void run(const opgauge_call& call) override {
    std::vector<uint64_t> arguments = launch_.arguments(
        addresses_of(call.inputs, call.input_count), addresses_of(call.outputs, call.output_count),
        reinterpret_cast<uint64_t>(scratch_.get()));
    module_.launch(arguments, call.stream);
  }

 private:
  cuda::Launch launch_;
  gpu::Module module_;
  gpu::Handle scratch_;
};

std::unique_ptr<Runner> prepare(const opgauge_call& call) {
  const gpu::Facts gpu = gpu::facts_of(driver_of(call));
  const cuda::Card card{gpu.capability, gpu.multiprocessors, gpu.shared_bytes};
  const DType dtype = dtype_of(call.inputs[0]);
  if (const std::string reason = cuda::why_unsupported(call.op, dtype, card); !reason.empty()) {
    throw Unsupported(reason);
  }
  return std::make_unique<Native>(
      call, cuda::plan_launch(call.op, shape_text_of(call), {card, dtype, parameters_of(call)}),
      card.capability);
}

}  // namespace

std::string describe() {
  return fmt::format("opgauge {} (NVRTC {})", OPGAUGE_VERSION, compiler().version());
}

std::vector<OperatorEntry> supported_operators() {
  std::vector<OperatorEntry> entries;
  for (const std::string_view name : cuda::native_operators()) entries.push_back({name, prepare});
  return entries;
}

}  // namespace opgauge::backend
