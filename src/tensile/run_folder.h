#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "model/spread.h"
#include "tensile/settings.h"

namespace opgauge::tensile {

/// The folder of a tuning run. Its files wait in a hidden folder until all are written: there can
/// be thousands, too many to keep open as drafts. Every method throws InputError.
class RunFolder {
 public:
  explicit RunFolder(const std::filesystem::path& path);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  /// Several threads may call it at once.
  void draft(const std::string& name, std::string_view content) const;

  /// Adds the scripts that run all `configs`, moves those and the shard's drafts into place and
  /// gives their paths. It refuses to replace any of the `inputs`.
  std::vector<std::string> commit(const std::vector<std::string>& configs, Shard shard,
                                  const Settings& settings, const std::vector<std::string>& inputs,
                                  Warnings& warnings);

 private:
  std::filesystem::path path_;
  std::filesystem::path drafts_;
};

}  // namespace opgauge::tensile
