#include "app/accelerator.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/gpu.h"
#include "app/implementations.h"
#include "app/retrier.h"
#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace {

/// What names an accelerator, and finds its meters.
struct Identity {
  std::string name;
  std::string vendor;
  int index = 0;
  std::string uuid;
  std::string pci_address;
};

Identity ask_torch(const CompareRequest& request, Python& python, const FileSink& on_files) {
  const auto facts =
      nlohmann::json::parse(python.ask({.needs_torch = true}, as_line({{"device", true}}),
                                       setup_limit(request.timing.timeout), on_files));
  Identity identity;
  facts.at("name").get_to(identity.name);
  facts.at("vendor").get_to(identity.vendor);
  facts.at("index").get_to(identity.index);
  facts.at("uuid").get_to(identity.uuid);
  return identity;
}

/// torch's wheels for ROCm bring a runtime that only they find. Importing torch takes seconds.
bool is_worth_asking_torch(const CompareRequest& request) {
  const auto is_plugin = [](const ImplementationRequest& one) {
    const bool is_file = one.what.find('.') != std::string::npos && !is_python_target(one.what);
    return is_file || (is_builtin(one.what) && !is_python_backend(one.what));
  };
  if (!request.implementations.empty()) {
    return !std::ranges::all_of(request.implementations, is_plugin);
  }
  std::error_code error;
  return !request.definition.reference.empty() || std::filesystem::exists("/dev/kfd", error) ||
         std::filesystem::exists("/dev/dxg", error);
}

Identity identify(const CompareRequest& request, Python& python, const FileSink& on_files) {
  if (!is_gpu(request.device)) return ask_torch(request, python, on_files);
  try {
    const gpu::Facts gpu = find_gpu(request.device);
    return {gpu.name, gpu.is_hip ? "amd" : "nvidia", gpu.index, gpu.uuid, gpu.pci_address};
  } catch (const Fault& no_driver) {
    if (no_driver.is_busy() || !is_worth_asking_torch(request)) throw;
    try {
      return ask_torch(request, python, on_files);
    } catch (const Fault& also) {
      if (also.is_busy()) throw;
      const bool has_looked = std::string_view(also.what()).ends_with("finds no such device");
      throw Fault(no_driver.status(),
                  no_driver.what() + (has_looked ? fmt::format("; {}", also.what()) : ""));
    }
  }
}

Identity identify_patiently(const CompareRequest& request, Python& python, const FileSink& on_files,
                            const Log& log) {
  for (Retrier retrier(request.retries, log);;) {
    try {
      return identify(request, python, on_files);
    } catch (const Fault& fault) {
      if (retrier.goes_on_after(fault, "--device " + request.device.name)) continue;
      throw InputError(fmt::format("--device {}: {}", request.device.name, fault.what()));
    }
  }
}

Meter meter_of(const Identity& device) {
  if (device.vendor == "nvidia") return nvml_meter(device.index, device.uuid);
  if (device.vendor == "ascend") return dcmi_meter(device.index);
  return amd_smi_meter(device.pci_address.empty() ? std::to_string(device.index)
                                                  : device.pci_address);
}

}  // namespace

std::string parse_device(const std::string& text) {
  const size_t colon = text.find(':');
  const std::vector<std::string> kinds{"cpu", "cuda", "hip", "npu"};
  const std::string given = lowercase(text.substr(0, colon));
  const std::string& kind = kinds[position_of("device", given == "rocm" ? "hip" : given, kinds)];
  if (kind == "cpu" || colon == std::string::npos) return kind;
  return fmt::format("{}:{}", kind, read_integer(text.substr(colon + 1), 0, 1023));
}

std::string torch_name_of(const DeviceOptions& device) {
  return device.name.starts_with("hip") ? "cuda" + device.name.substr(3) : device.name;
}

Metering open_device(const CompareRequest& request, Python& python, const FileSink& on_files,
                     const Log& log, Environment& environment) {
  Metering metering{request.gauges};
  if (request.device.is_cpu()) {
    metering.meter = rapl_meter();
    return metering;
  }
  const Identity device = identify_patiently(request, python, on_files, log);
  environment.device_name = device.name;
  metering.duration = Seconds(2);
  if (device.vendor == "nvidia") metering.clocks = nvml_clock_meter(device.index, device.uuid);
  if (!request.gauges.empty()) metering.meter = meter_of(device);
  return metering;
}

}  // namespace opgauge
