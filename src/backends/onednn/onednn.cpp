#include <fmt/core.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include "backends/onednn/primitive.h"

namespace opgauge::backend {

std::string describe() {
  const dnnl_version_t& version = *dnnl_version();
  std::string_view isa = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  if (constexpr std::string_view kPrefix = "cpu_isa_"; isa.starts_with(kPrefix))
    isa.remove_prefix(kPrefix.size());
  return fmt::format("oneDNN {}.{}.{} ({}, {} threads)", version.major, version.minor,
                     version.patch, isa, dnnl_runtime2str(version.cpu_runtime));
}

std::vector<OperatorEntry> supported_operators() {
  return {{"add", onednn::prepare_add},
          {"matmul", onednn::prepare_matmul},
          {"conv2d", onednn::prepare_conv},
          {"pool2d", onednn::prepare_pool},
          {"pool3d", onednn::prepare_pool}};
}

}  // namespace opgauge::backend
