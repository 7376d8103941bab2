#include "app/tensile_shard.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/shards.h"
#include "app/survey.h"
#include "base/files.h"
#include "base/process.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

TuningPlan::Run run_file(const fs::path& folder, const std::string& name, const std::string& node) {
  const fs::path work = folder / "work" / fs::path(name).stem();
  ChildProcess script(
      {.arguments = {"sh", fs::absolute(folder) / "run.sh", name}, .shows_output = true}, 0);
  script.wait_for_exit(Seconds::max());
  script.output();
  TuningPlan::Run run{name, node, script.succeeded(), work / "log.txt"};
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(work / "3_LibraryLogic", error))
    run.logic_files.push_back(entry.path());
  std::ranges::sort(run.logic_files);
  return run;
}

}  // namespace

void run_shard(Shard shard, TuningPlan& plan) {
  std::string identity = plan.architecture + plan.target;
  for (const TuningPlan::Config& one : plan.configs)
    identity += fmt::format("\n{} {} {}", one.name, one.sizes, one.kernels);
  const Topology topology = read_topology();
  plan.spread = shard_here({shard, identity}, survey_machine(topology, topology.default_threads()));
  if (plan.folder.empty() || !environment_variable("TENSILE_DIR")) return;
  for (size_t i = 0; i < plan.configs.size(); ++i) {
    if (shard.has(i))
      plan.runs.push_back(run_file(plan.folder, plan.configs[i].name, plan.spread.nodes[0].name));
  }
}

}  // namespace opgauge
