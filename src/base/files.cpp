#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/descriptor.h"
#include "base/draft.h"
#include "base/error.h"
#include "base/text.h"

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

void require_file(std::string_view kind, const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::is_regular_file(file, error)) return;
  std::vector<std::string> neighbours;
  for (const auto& entry : std::filesystem::directory_iterator(
           std::filesystem::path(".") / file.parent_path(), error)) {
    if (entry.is_regular_file(error)) neighbours.push_back(entry.path().filename());
  }
  const auto nearest = nearest_name(file.filename().native(), neighbours);
  throw InputError(fmt::format(
      "{} '{}': no such file{}", kind, file.string(),
      nearest ? fmt::format("; did you mean '{}'?", (file.parent_path() / *nearest).string())
              : ""));
}

std::vector<std::string> environment_entries(std::initializer_list<std::string_view> starts,
                                             bool matching) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::any_of(
            starts, [&](std::string_view start) { return text.starts_with(start); }) == matching)
      entries.emplace_back(text);
  }
  std::ranges::sort(entries);
  return entries;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace opgauge
