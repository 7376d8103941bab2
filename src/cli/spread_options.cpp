#include "cli/spread_options.h"

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "cli/values.h"

namespace opgauge::cli {

void SpreadOptions::add_options(std::optional<Shard>& shard, std::vector<Option>& options) {
  using enum Option::Kind;
  using Text = const std::string&;
  for (Option& option : options) {
    option.take = [this, kind = option.kind, name = option.name, take = option.take](Text value) {
      take(value);
      if (kind != kPositional)
        given_.push_back(kind == kFlag || value.empty() ? name : join({name, value}, "="));
      if (kind == kPositional || (kind != kFlag && value.empty())) given_.push_back(value);
    };
  }
  std::vector<Option> of_slurm{
      {kOnce, "--partition", "NAME", "With --slurm: where to run",
       [this](Text name) { slurm_.sbatch.push_back("--partition=" + name); }},
      {kOnce, "--gpus", "[TYPE:]N", "With --slurm: GPUs for each job",
       [this](Text count) { slurm_.sbatch.push_back("--gres=gpu:" + count); }},
      {kRepeated, "--sbatch", "OPTIONS", "With --slurm: more for sbatch, as in --sbatch=--time=30",
       [this](Text words) {
         std::ranges::move(read_words(words), std::back_inserter(slurm_.sbatch));
       }},
      {kOnce, "--jobs", "N", "With --slurm: the most jobs at a time (default: 16; 4 for tune)",
       [this](Text count) { slurm_.jobs = read_integer(count, 1, 1000); }},
      {kOnce, "--shard-dir", "FOLDER",
       "With --slurm: one that the nodes share (default: opgauge-shards)",
       [this](Text folder) { slurm_.folder = folder; }},
      {kFlag, "--allow-unlike", "", "With --slurm: take shards from unlike nodes, with a warning",
       [this](Text) { slurm_.allows_unlike = true; }},
  };
  options.insert(options.end(),
                 {{kOnce, "--shard", "I/N", "Do only this part of the work, for opgauge merge",
                   [this, &shard](Text text) {
                     shard = read_shard(text);
                     has_shard_ = true;
                   }},
                  {kFlag, "--in-job", "", "Write only the report: no history, charts or template",
                   [this](Text) { is_in_job_ = true; }},
                  {kFlag, "--slurm", "", "Spread the work over a Slurm job array",
                   [this](Text) { slurm_.enabled = true; }}});
  for (Option& option : of_slurm) {
    option.take = [this, name = option.name, take = option.take](Text value) {
      needs_slurm_ = name;
      take(value);
    };
    options.push_back(std::move(option));
  }
}

bool SpreadOptions::uses_slurm() const {
  if (!slurm_.enabled && !needs_slurm_.empty()) throw InputError(needs_slurm_ + " needs --slurm");
  if (slurm_.enabled && has_shard_)
    throw InputError("--slurm makes its own shards: leave out --shard");
  return slurm_.enabled;
}

SpreadCommand SpreadOptions::command(ProgressBar& bar, LogLevel level,
                                     const std::vector<std::string>& rest) const {
  SpreadCommand command{given_, rest, slurm_, bar.log_from(level),
                        [&bar](std::string_view what, double done) { bar.show(what, done); }};
  if (!rest.empty()) command.rest.insert(command.rest.begin(), "--");
  return command;
}

}  // namespace opgauge::cli
