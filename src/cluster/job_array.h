#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/log.h"
#include "model/spread.h"

namespace opgauge {

/// One run's folder on the shared file system, and the job arrays that fill it. What an unfinished
/// run left there is taken up, and so are its jobs. Every method throws InputError.
class ClusterRun {
 public:
  using Progress = std::function<void(std::string_view, double)>;

  /// Runs with the same `identity` share a folder, one at a time.
  ClusterRun(const SlurmOptions& options, const std::string& identity, Log log, Progress progress);

  const std::filesystem::path& folder() const { return folder_; }

  /// Runs each command line on a node, and gives the files that hold their outputs. One that is
  /// lost is submitted again. On Ctrl-C it cancels them, and throws Interrupted.
  std::vector<std::filesystem::path> run(const std::string& stage,
                                         const std::vector<std::vector<std::string>>& commands);

  /// The next run starts afresh.
  void finish() const;

 private:
  SlurmOptions options_;
  std::string id_;
  std::filesystem::path folder_;
  Descriptor lock_;
  Log log_;
  Progress progress_;
};

}  // namespace opgauge
