#include "app/init.h"

#include <fmt/core.h>

#include "app/installation.h"
#include "base/document.h"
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
  std::filesystem::create_directories(folder / "templates", error);  // The writes name any cause.
  write_file(file, commented_config());
  Created created{{file}};
  for (const char* name : {"templates/report.txt.j2", "templates/report.json.j2"}) {
    if (!replaces && std::filesystem::exists(folder / name, error)) continue;
    write_file(folder / name, read_document(support_directory() / name, 1 << 20));
    created.files.push_back(folder / name);
  }
  return created;
}

}  // namespace opgauge
