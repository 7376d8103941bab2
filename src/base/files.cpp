#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/descriptor.h"
#include "base/error.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_write(const fs::path& path, int cause) {
  throw InputError(fmt::format("cannot write '{}': {}", path.string(), std::strerror(cause)));
}

/// Writing goes through a symbolic link, as a shell's redirection would.
fs::path link_target(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int hop = 0; hop < kMostLinks && fs::is_symlink(path, error); ++hop) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

/// A new file beside `target`, removed again unless it has been renamed.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : path_(target.parent_path() / fmt::format(".opgauge-{}.tmp", getpid())),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  const fs::path& path() const { return path_; }
  const Descriptor& file() const { return file_; }

 private:
  fs::path path_;
  Descriptor file_;
};

}  // namespace

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  const std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path, error)) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

bool write_all(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(fd, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool is_stream(const fs::path& path) {
  std::error_code error;
  const std::string& name = path.native();
  return fs::is_other(path, error) || name.starts_with("/dev/std") || name.starts_with("/dev/fd/");
}

void check_writable(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || !path.has_filename()) refuse_write(path, EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) refuse_write(path, errno);
  if (is_stream(path)) return;
  const Draft draft(link_target(path));
  if (!draft.file().is_open()) refuse_write(path, errno);
}

void write_file(const fs::path& path, std::string_view content) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream.is_open() || !write_all(stream.get(), content)) refuse_write(path, errno);
    return;
  }
  const fs::path target = link_target(path);
  const Draft draft(target);
  if (!draft.file().is_open()) refuse_write(path, errno);
  const int fd = draft.file().get();
  if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(fd, old.st_mode & 07777);
  if (!write_all(fd, content) || fsync(fd) != 0 ||
      rename(draft.path().c_str(), target.c_str()) != 0) {
    refuse_write(path, errno);
  }
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace opgauge
