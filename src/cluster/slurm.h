#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// Slurm's commands. A job array is known by its name, so that a later process can find it again.

namespace opgauge::slurm {

/// Throws InputError for one that would let a task share its node, or take several.
void check_options(const std::vector<std::string>& sbatch);

/// Each task has a node to itself, and writes its log beside the script, as STEM-TASK.log. Throws
/// InputError with sbatch's words.
void submit(const std::string& name, const std::filesystem::path& script,
            const std::set<int64_t>& tasks, const std::vector<std::string>& sbatch);

/// The user's tasks that have not ended, each with why it waits, or nothing if it runs. No answer
/// if the controller gives none, and then `complaint` has its words.
std::optional<std::map<int64_t, std::string>> live_tasks(const std::string& name,
                                                         std::string& complaint);

/// Works after Ctrl-C too. Whether it succeeded.
bool cancel(const std::string& name);

}  // namespace opgauge::slurm
