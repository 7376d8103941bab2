#pragma once

#include <filesystem>
#include <string_view>

#include "base/descriptor.h"

namespace opgauge {

/// A new file beside its target, which it replaces in one step or not at all. Every method throws
/// InputError.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// For a library that writes the file itself.
  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& target() const { return target_; }

  void append(std::string_view content);
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  Descriptor file_;
};

[[noreturn]] void refuse_write(const std::filesystem::path& path, int cause);

}  // namespace opgauge
