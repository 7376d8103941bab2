#include "base/draft.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <atomic>
#include <cstring>

#include "base/error.h"
#include "base/files.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

/// Writing goes through a symbolic link, as a shell's redirection would.
fs::path link_target(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int hop = 0; hop < kMostLinks && fs::is_symlink(path, error); ++hop) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

std::string unused_name() {
  static std::atomic<int> count{0};
  return fmt::format(".opgauge-{}-{}.tmp", getpid(), count++);
}

}  // namespace

void refuse_write(const fs::path& path, int cause) {
  throw InputError(fmt::format("cannot write '{}': {}", path.string(), std::strerror(cause)));
}

Draft::Draft(const fs::path& target)
    : target_(target),
      path_(link_target(target).parent_path() / unused_name()),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) refuse_write(target_, errno);
}

Draft::~Draft() { unlink(path_.c_str()); }

void Draft::append(std::string_view content) {
  if (!write_all(file_.get(), content)) refuse_write(target_, errno);
}

void Draft::commit() {
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(file_.get(), old.st_mode & 07777);
  if (fsync(file_.get()) != 0 || rename(path_.c_str(), link_target(target_).c_str()) != 0) {
    refuse_write(target_, errno);
  }
}

}  // namespace opgauge
