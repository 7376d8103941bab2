#include "app/shards.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "app/survey.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/wording.h"
#include "device/host_limits.h"

namespace opgauge {
namespace {

/// For a run that never opens one, as Tensile's does not through us.
std::string amd_gpus() {
  std::set<std::string> kinds;
  std::error_code error;
  for (const auto& node :
       std::filesystem::directory_iterator("/sys/class/kfd/kfd/topology/nodes", error)) {
    const std::string file = node.path() / "properties";
    if (const int64_t simds = number_in(file, "simd_count").value_or(0); simds > 0)
      kinds.insert(fmt::format("gfx {} with {} SIMDs",
                               number_in(file, "gfx_target_version").value_or(0), simds));
  }
  return join({kinds.begin(), kinds.end()}, " and ");
}

}  // namespace

Node node_here(const Environment& environment) {
  std::vector<std::string> facts{environment.cpu,
                                 environment.isa,
                                 count_text(environment.cores, "core"),
                                 count_text(environment.threads, "thread"),
                                 environment.device_name.value_or(amd_gpus()),
                                 "opgauge " + environment.version};
  std::erase(facts, "");
  return {environment_variable("SLURMD_NODENAME").value_or(host_name()), join(facts, ", ")};
}

Spread shard_here(ShardMark mark, const Environment& environment) {
  mark.run = digest_of(mark.run);
  return {std::move(mark), {node_here(environment)}};
}

}  // namespace opgauge
