#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// Compilers are slow, so the tests keep what they made under the user's cache folder.

namespace opgauge::cuda {

/// A file with what `make` returns, which is called only if none was kept for this key. The key
/// must hold all that the content depends on.
std::filesystem::path cached(const std::string& key, const std::function<std::string()>& make);

/// Throws, with the output, if the command fails.
std::string output_of(const std::vector<std::string>& command);

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view content);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace opgauge::cuda
