#include "app/on_slurm.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/compare.h"
#include "app/history.h"
#include "app/installation.h"
#include "app/profile_cases.h"
#include "app/tensile.h"
#include "app/tune.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cluster/merge.h"
#include "cluster/slurm.h"
#include "config/config.h"
#include "model/tune_json.h"
#include "store/file_stamps.h"
#include "tune/strategy.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

constexpr int64_t kUsualShards = 16;
constexpr int64_t kUsualSearchers = 4;

/// A strategy that learns sees the other shards' trials only between rounds.
constexpr int64_t kRounds = 3;

/// Of the files that a word may name, as in --impl=LABEL=FILE:FUNCTION.
std::string stamps_in(const std::string& word) {
  std::string stamps;
  for (size_t start = 0; start < word.size();
       start = std::min(word.find('=', start), word.size()) + 1) {
    const std::string rest = word.substr(start);
    for (const std::string& name : {rest, rest.substr(0, rest.rfind(':'))}) {
      std::error_code error;
      if (fs::is_regular_file(name, error)) stamps += stamp_of(name);
    }
  }
  return stamps;
}

/// More time or memory is how a lost run is mended, and must not make it another run.
bool chooses_nodes(const std::string& option) {
  return !option.starts_with("--time") && !option.starts_with("--mem");
}

class Dispatcher {
 public:
  Dispatcher(std::string name, const SpreadCommand& command, int64_t shards)
      : name_(std::move(name)), command_(command), shards_(shards), run_(start()) {}

  /// The merged result of one job array.
  SavedResult run_shards(const std::string& stage, Words more = {}) {
    std::vector<Words> lines;
    more.emplace_back();
    for (int64_t number = 1; number <= shards_; ++number) {
      more.back() = fmt::format("--shard={}/{}", number, shards_);
      lines.push_back(line_with(more));
    }
    return merge_files(run_.run(stage, lines), command_.slurm.allows_unlike);
  }

  SavedResult run_one(const std::string& stage, const Words& more) {
    return read_saved_result(run_.run(stage, {line_with(more)}).at(0));
  }

  ClusterRun& run() { return run_; }

 private:
  ClusterRun start() const {
    slurm::check_options(command_.slurm.sbatch);
    if (!find_program("sbatch")) {
      throw InputError(
          "--slurm: found no sbatch; with another scheduler, use --shard I/N and opgauge merge");
    }
    return {command_.slurm, identity(), command_.log, command_.on_progress};
  }

  Words line_with(const Words& more) const {
    Words line{fs::read_symlink("/proc/self/exe"), name_};
    for (const Words& words :
         {command_.options, more, {"--format=json", "--in-job"}, command_.rest})
      line.insert(line.end(), words.begin(), words.end());
    return line;
  }

  std::string identity() const {
    Words parts = line_with({fs::current_path(), kConfigName, std::to_string(shards_)});
    for (std::string& word : parts) word += stamps_in(word);
    std::ranges::copy_if(command_.slurm.sbatch, std::back_inserter(parts), chooses_nodes);
    return join(parts, "\n");
  }

  std::string name_;
  const SpreadCommand& command_;
  int64_t shards_;
  ClusterRun run_;
};

int64_t shards_for(size_t items, const SlurmOptions& options) {
  return std::clamp<int64_t>(static_cast<int64_t>(items), 1, options.jobs.value_or(kUsualShards));
}

/// As far as this machine can tell, which need not have the nodes' devices.
void check_tuning(TuneRequest request, const Log& log) {
  request.problem.dry_run = true;
  request.problem.shard = Shard();
  if (request.problem.device.is_cpu()) run_tuning(request, {.log = log});
}

}  // namespace

CompareResult compare_on_slurm(const CompareRequest& request, const SpreadCommand& command) {
  Dispatcher dispatcher("compare", command,
                        shards_for(count_cases(request, command.log), command.slurm));
  auto result = std::get<CompareResult>(dispatcher.run_shards("shard", {"--no-cache"}));
  dispatcher.run().finish();
  return result;
}

TuneResult tune_on_slurm(const TuneRequest& request, const SpreadCommand& command) {
  check_tuning(request, command.log);
  Dispatcher dispatcher("tune", command, command.slurm.jobs.value_or(kUsualSearchers));
  const bool learns = request.strategy.empty() || tune::strategy_named(request.strategy).learns;
  const int64_t rounds = learns ? kRounds : 1;
  Words resume;
  std::vector<Node> nodes;
  TuneResult result;
  for (int64_t round = 1; round <= rounds; ++round) {
    Words more = resume;
    more.push_back(fmt::format("--round={}/{}", round, rounds));
    result = std::get<TuneResult>(dispatcher.run_shards(fmt::format("round{}", round), more));
    if (result.error) return result;
    join_nodes(nodes, result.spread.nodes, command.slurm.allows_unlike);
    result.spread.nodes = nodes;
    const fs::path file = dispatcher.run().folder() / fmt::format("round{}.json", round);
    write_file(file, to_json(result));
    resume = {"--resume=" + file.string()};
    const auto is_done = [](const TuneRun& run) { return run.stop == StopReason::kExhausted; };
    if (std::ranges::all_of(result.runs, is_done)) break;
  }
  resume.emplace_back("--finals-only");
  auto finals = std::get<TuneResult>(dispatcher.run_one("finals", resume));
  for (size_t i = 0; i < std::min(finals.runs.size(), result.runs.size()); ++i) {
    finals.runs[i].resumed = 0;
    finals.runs[i].stop = result.runs[i].stop;
  }
  dispatcher.run().finish();
  return finals;
}

TuningPlan tensile_on_slurm(const TensileRequest& request, const SpreadCommand& command) {
  if (request.folder.empty() || !environment_variable("TENSILE_DIR")) {
    throw InputError(
        "--slurm runs Tensile on the files: give --output-dir, and set TENSILE_DIR to the folder "
        "that holds Tensile/bin/Tensile");
  }
  const size_t files = plan_tuning(request, command.log).configs.size();
  Dispatcher dispatcher("tensile", command, shards_for(files, command.slurm));
  auto plan = std::get<TuningPlan>(std::get<TensileResult>(dispatcher.run_shards("shard")));
  dispatcher.run().finish();
  return plan;
}

SavedResult merge_files(const std::vector<fs::path>& files, bool allows_unlike) {
  std::vector<ShardFile> shards;
  shards.reserve(files.size());
  for (const fs::path& file : files) {
    SavedResult result = read_saved_result(file);
    shards.push_back({file, std::move(result)});
  }
  SavedResult merged = merge_shards(std::move(shards), allows_unlike);
  if (auto* comparison = std::get_if<CompareResult>(&merged);
      comparison != nullptr && comparison->projection) {
    std::ranges::move(projection_warnings(*comparison->projection, comparison->environment),
                      std::back_inserter(comparison->warnings));
  }
  return merged;
}

}  // namespace opgauge
