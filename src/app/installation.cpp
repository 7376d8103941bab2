#include "app/installation.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge {

namespace fs = std::filesystem;

namespace {

bool make_usable(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  return !error && access(directory.c_str(), W_OK) == 0;
}

/// Code is loaded from here, so nobody else may be able to write to it.
bool make_private(const fs::path& directory) {
  mkdir(directory.c_str(), 0700);
  struct stat status{};
  return lstat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == getuid() && (status.st_mode & 077) == 0;
}

}  // namespace

fs::path support_directory() {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& directory :
       {home / "lib/opgauge", home.parent_path() / "lib/opgauge", home}) {
    if (fs::exists(directory / "opgauge-worker")) return directory;
  }
  throw std::runtime_error(fmt::format(
      "cannot find lib/opgauge in or beside '{}'; move that folder along with the program",
      home.string()));
}

fs::path launcher_program() { return support_directory() / "opgauge-launcher"; }

fs::path worker_program() { return support_directory() / "opgauge-worker"; }

std::optional<fs::path> find_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string& folder :
       split(is_path ? "" : environment_variable("PATH").value_or(""), ':')) {
    const fs::path file = fs::path(folder) / name;
    std::error_code error;
    if ((is_path || !folder.empty()) && fs::is_regular_file(file, error) &&
        access(file.c_str(), X_OK) == 0) {
      return fs::absolute(file);
    }
  }
  return std::nullopt;
}

fs::path cache_directory() {
  if (const auto chosen = environment_variable("OPGAUGE_CACHE_DIR")) {
    if (make_usable(*chosen)) return fs::absolute(*chosen);
    throw InputError(fmt::format("OPGAUGE_CACHE_DIR: cannot write to the folder '{}'", *chosen));
  }
  const auto home = environment_variable("HOME");
  const auto caches = environment_variable("XDG_CACHE_HOME");
  if (caches || home) {
    fs::path usual = fs::absolute(caches.value_or(home.value_or("") + "/.cache")) / "opgauge";
    if (make_usable(usual)) return usual;
  }
  fs::path temporary = fs::temp_directory_path() / fmt::format("opgauge-{}", getuid());
  if (make_private(temporary)) return temporary;
  throw InputError("found no folder for compiled kernels; set OPGAUGE_CACHE_DIR to one");
}

}  // namespace opgauge
