#include "app/gpu.h"

#include <map>
#include <mutex>

#include "app/implementations.h"
#include "app/installation.h"
#include "base/text.h"
#include "device/gpu/libraries.h"
#include "measure/worker_process.h"
#include "worker/gpu_survey.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void decline(const std::string& reason) { throw Fault(Status::kUnsupported, reason); }

bool is_for_cuda(const std::string& what) {
  return is_gpu_backend(what) || lowercase(what) == "native" || what.ends_with(".cu");
}

}  // namespace

bool is_gpu(const DeviceOptions& device) {
  return device.name.starts_with("cuda") || device.name.starts_with("hip");
}

gpu::Facts find_gpu(const DeviceOptions& device) {
  // A driver that is not kept loaded takes its time with each card.
  constexpr Seconds kLimit{120};
  static std::mutex mutex;
  static std::map<std::string, gpu::Facts> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(device.name)) {
    const Reply reply = start_plugin_worker(worker_program(), kGpuSurvey, {}, nullptr)
                            ->ask(Query{device.name}, kLimit);
    if (reply.outcome == Reply::Outcome::kFailed) decline(reply.message);
    known.emplace(device.name, decode_facts(require_ok(reply).data));
  }
  return known.at(device.name);
}

bool is_gpu_backend(const std::string& name) {
  return lowercase(name) == "cublas" || lowercase(name) == "cudnn";
}

std::optional<gpu::Facts> gpu_for_plugin(const std::string& what, const DeviceOptions& device) {
  const bool is_hip_source = what.ends_with(".hip");
  if (!is_gpu(device)) {
    if (is_hip_source) decline("runs only with --device hip");
    if (is_gpu_backend(what) || what.ends_with(".cu")) decline("runs only with --device cuda");
    if (device.is_cpu()) return std::nullopt;
  }
  if (!is_gpu(device) || (is_builtin(what) && !is_for_cuda(what))) {
    decline("runs only with --device cpu");
  }
  gpu::Facts gpu = find_gpu(device);
  if (gpu.is_hip ? is_for_cuda(what) : is_hip_source) {
    decline(fmt::format("is written for {}, which {} does not run", gpu.is_hip ? "CUDA" : "HIP",
                        gpu.name));
  }
  return gpu;
}

std::string plugin_name(const std::string& backend, bool on_gpu) {
  return lowercase(backend) + (on_gpu && !is_gpu_backend(backend) ? "_cuda" : "");
}

Settings gpu_variables(const std::vector<std::string>& interpreters) {
  std::vector<std::string> prefixes;
  prefixes.reserve(interpreters.size());
  for (const std::string& interpreter : interpreters) {
    prefixes.push_back(fs::path(interpreter).parent_path().parent_path());
  }
  return {{gpu::kPrefixesVariable, join(prefixes, "\n")}, {"OPGAUGE_CACHE_DIR", cache_directory()}};
}

}  // namespace opgauge
