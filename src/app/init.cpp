#include "app/init.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/files.h"
#include "config/config.h"

namespace opgauge {

Created initialise(const std::filesystem::path& folder, bool replaces) {
  const std::filesystem::path file = folder / kConfigName;
  std::error_code error;
  if (!replaces && std::filesystem::exists(file, error)) {
    throw InputError(fmt::format("'{}' already exists; --force replaces it", file.string()));
  }
  std::filesystem::create_directories(folder, error);  // The write names any cause.
  write_file(file, commented_config());
  return {{file}};
}

}  // namespace opgauge
