#include "app/accelerator.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/values.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace {

nlohmann::json survey_device(const CompareRequest& request, Python& python,
                             const FileSink& on_files) {
  for (int64_t retries = 0;; ++retries) {
    try {
      return nlohmann::json::parse(python.ask({.needs_torch = true}, as_line({{"device", true}}),
                                              setup_limit(request.timing.timeout), on_files));
    } catch (const Fault& fault) {
      if (!fault.is_busy() || retries == request.retries.most) {
        throw InputError(fmt::format("--device {}: {}", request.device.name, fault.what()));
      }
    }
    sleep_for(request.retries.delay);
  }
}

}  // namespace

std::string parse_device(const std::string& text) {
  const size_t colon = text.find(':');
  const std::vector<std::string> kinds{"cpu", "cuda", "npu"};
  const std::string kind = lowercase(text.substr(0, colon));
  if (kind == "rocm" || kind == "hip") throw InputError("torch calls a ROCm device 'cuda'");
  if (position_of("device", kind, kinds) == 0) return "cpu";
  if (colon == std::string::npos) return kinds[position_of("device", kind, kinds)];
  return fmt::format("{}:{}", kind, read_integer(text.substr(colon + 1), 0, 1023));
}

Metering open_device(const CompareRequest& request, Python& python, const FileSink& on_files,
                     Environment& environment) {
  Metering metering{request.gauges};
  if (request.device.is_cpu()) {
    metering.meter = rapl_meter();
    return metering;
  }
  const nlohmann::json facts = survey_device(request, python, on_files);
  environment.device_name = facts.at("name");
  metering.duration = Seconds(2);
  if (request.gauges.empty()) return metering;
  const int index = facts.at("index");
  const std::string vendor = facts.at("vendor");
  metering.meter = vendor == "nvidia" ? nvml_meter(index, facts.at("uuid"))
                   : vendor == "amd"  ? amd_smi_meter(index)
                                      : dcmi_meter(index);
  return metering;
}

}  // namespace opgauge
