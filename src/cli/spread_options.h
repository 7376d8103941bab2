#pragma once

#include "app/on_slurm.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace opgauge::cli {

/// --shard and --slurm, for the commands that can be spread over machines.
class SpreadOptions {
 public:
  /// Adds its own. Those that are there already are handed on to each node, as they were given.
  void add_options(std::optional<Shard>& shard, std::vector<Option>& options);

  /// Throws InputError for options that do not go together.
  bool uses_slurm() const;

  /// Whether this is a part of a larger run, which alone keeps a history, draws and serves.
  bool is_part() const { return is_in_job_ || has_shard_; }

  SpreadCommand command(ProgressBar& bar, LogLevel level,
                        const std::vector<std::string>& rest = {}) const;

 private:
  std::vector<std::string> given_;
  SlurmOptions slurm_;
  std::string needs_slurm_;
  bool has_shard_ = false;
  bool is_in_job_ = false;
};

}  // namespace opgauge::cli
