#include "cluster/slurm.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace opgauge::slurm {
namespace {

constexpr Seconds kPatience{120};

std::string own_jobs() { return fmt::format("--user={}", getuid()); }

/// A task on a dead node stays COMPLETING until the node is back.
bool has_ended(std::string_view state) {
  constexpr auto kEnded = std::to_array<std::string_view>(
      {"BOOT_FAIL", "CANCELLED", "COMPLETED", "COMPLETING", "DEADLINE", "FAILED", "NODE_FAIL",
       "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "SPECIAL_EXIT", "TIMEOUT"});
  return std::ranges::count(kEnded, state) > 0;
}

/// With no variable of the user's to narrow what they see.
Command command_with(std::vector<std::string> words) {
  std::vector<std::string> line{"env"};
  for (const std::string& entry : environment_entries({"SQUEUE_", "SCANCEL_"}))
    line.insert(line.end(), {"-u", entry.substr(0, entry.find('='))});
  std::ranges::move(words, std::back_inserter(line));
  return {line};
}

}  // namespace

void check_options(const std::vector<std::string>& sbatch) {
  constexpr auto kOurs = std::to_array<std::string_view>(
      {"--array",    "-a",          "--nodes",    "-N",     "--ntasks", "-n",     "--oversubscribe",
       "-s",         "--exclusive", "--job-name", "-J",     "--output", "-o",     "--error",
       "-e",         "--chdir",     "-D",         "--wait", "-W",       "--wrap", "--requeue",
       "--clusters", "-M"});
  for (const std::string& word : sbatch) {
    const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
    if (word != "--exclusive" && std::ranges::count(kOurs, name) > 0) {
      throw InputError(fmt::format(
          "--sbatch: {} is opgauge's to set, as each shard has one node to itself", name));
    }
  }
}

void submit(const std::string& name, const std::filesystem::path& script,
            const std::set<int64_t>& tasks, const std::vector<std::string>& sbatch) {
  std::vector<std::string> words{"sbatch"};
  std::ranges::copy(sbatch, std::back_inserter(words));
  words.insert(words.end(), {"--parsable", "--exclusive", "--nodes=1", "--ntasks=1", "--no-requeue",
                             "--open-mode=append", "--job-name=" + name,
                             "--array=" + join(numerals_of(tasks), ","),
                             "--chdir=" + script.parent_path().string(),
                             "--output=" + script.stem().string() + "-%a.log", script.string()});
  const CommandResult done = run_command({words}, kPatience);
  if (!done.succeeded) throw InputError(fmt::format("--slurm: {}", trim(done.output)));
}

std::optional<std::map<int64_t, std::string>> live_tasks(const std::string& name,
                                                         std::string& complaint) {
  const CommandResult done =
      run_command(command_with({"squeue", "--noheader", "--array", "--all", "--states=all",
                                own_jobs(), "--name=" + name, "--format=%K|%T|%r"}),
                  kPatience);
  complaint = trim(done.output);
  if (!done.succeeded) return std::nullopt;
  std::map<int64_t, std::string> tasks;
  for (const std::string& line : lines_of(done.output)) {
    const std::vector<std::string> fields = split(line, '|');
    const auto task = parse_integer(fields[0]);
    if (!task || fields.size() < 3 || has_ended(fields[1])) continue;
    tasks[*task] = fields[1] == "PENDING" ? fields[2] : "";
  }
  return tasks;
}

bool cancel(const std::string& name) {
  return run_regardless(command_with({"scancel", own_jobs(), "--name=" + name}), Seconds(30));
}

}  // namespace opgauge::slurm
