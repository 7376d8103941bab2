#include <memory>

#include "app/history.h"
#include "app/on_slurm.h"
#include "cli/config_options.h"
#include "cli/saved_output.h"
#include "cli/status.h"
#include "cli/terminal.h"

namespace opgauge::cli {
namespace {

struct MergeState {
  Config config;
  SavedOutput output{config};
  std::vector<std::filesystem::path> files;
  bool allows_unlike = false;

  int run() const {
    if (files.empty()) throw InputError("usage: opgauge merge SHARD.json...");
    const SavedResult merged = merge_files(files, allows_unlike);
    output.write(merged);
    if (const auto* tuning = std::get_if<TuneResult>(&merged)) return status_of(*tuning);
    if (const auto* plan = std::get_if<TensileResult>(&merged)) return status_of(*plan);
    const auto& comparison = std::get<CompareResult>(merged);
    keep_in_history(comparison, log_line);
    if (comparison.cases_not_run > 0 && !comparison.has_fault() && !comparison.error)
      throw InputError("a shard is unfinished; run it again");
    return status_of(comparison);
  }
};

}  // namespace

Command merge_command() {
  using enum Option::Kind;
  const auto state = std::make_shared<MergeState>();
  Command command{
      .name = "merge",
      .summary = "Join the shards of a run into one result",
      .examples =
          "Examples:\n"
          "  opgauge compare --suite resnet50 --shard 1/2 --format json --output part1.json\n"
          "  opgauge merge part1.json part2.json --format html --output all.html",
      .options = config_and_python_options(state->config),
      .run = [state] { return state->run(); },
  };
  command.options.insert(
      command.options.end(),
      {{kPositional, "SHARDS", "", "The JSON of each --shard I/N of compare, tune or tensile",
        [state](const std::string& file) { state->files.emplace_back(file); }},
       {kFlag, "--allow-unlike", "", "Take shards from unlike nodes, with a warning",
        [state](const std::string&) { state->allows_unlike = true; }}});
  state->output.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
