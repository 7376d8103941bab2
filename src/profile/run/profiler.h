#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/log.h"
#include "base/process.h"
#include "model/profiler_options.h"

namespace opgauge {

/// How one vendor's profiler is run. No shell is involved.
class Profiler {
 public:
  /// `program` is unused for torch's, which runs inside Python. Throws InputError.
  Profiler(ProfilerKind kind, std::string program, const ProfilerOptions& options, const Log& log);

  ProfilerKind kind() const { return kind_; }
  std::string name() const { return std::string(kProfilerNames[static_cast<size_t>(kind_)]); }
  Seconds time_limit() const { return time_limit_; }

  /// A new folder for one run. Throws InputError.
  std::filesystem::path make_folder() const;

  /// Whether the command's words would reach its program as they are.
  bool keeps_words(const std::vector<std::string>& command) const;

  /// The command under the profiler.
  std::vector<std::string> around(const std::vector<std::string>& command,
                                  const std::filesystem::path& folder) const;

  /// Turns the profiler's own report into files that can be read. Throws std::runtime_error.
  void export_report(const std::filesystem::path& folder) const;

 private:
  void add_unless_given(std::vector<std::string>& words, const std::vector<std::string>& spellings,
                        const std::string& value) const;

  ProfilerKind kind_;
  std::string program_;
  std::vector<std::string> arguments_;
  std::filesystem::path output_;
  Seconds time_limit_;
};

}  // namespace opgauge
