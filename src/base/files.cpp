#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/descriptor.h"
#include "base/draft.h"

namespace opgauge {

namespace fs = std::filesystem;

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
  const Draft trial(path);
}

void write_file(const fs::path& path, std::string_view content) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream.is_open() || !write_all(stream.get(), content)) refuse_write(path, errno);
    return;
  }
  Draft draft(path);
  draft.append(content);
  draft.commit();
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace opgauge
