#include "worker/gpu_survey.h"

#include "device/gpu/driver.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace gpu {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, is_hip, index, name, uuid, pci_address, cuda_version,
                                   capability, multiprocessors, shared_bytes, l2_bytes)

}  // namespace gpu

Reply GpuSurvey::answer(const Query& query) {
  const gpu::Driver driver(query.json);
  driver.activate();  // A GPU that another process has to itself refuses only here.
  return {.data = as_line(gpu::facts_of(driver))};
}

gpu::Facts decode_facts(const std::string& json) { return nlohmann::json::parse(json); }

}  // namespace opgauge
