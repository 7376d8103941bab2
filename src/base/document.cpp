#include "base/document.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot read '{}': {}", path.string(), cause));
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

void require_text(const std::filesystem::path& path, std::string_view bytes) {
  if (bytes.find('\0') != std::string::npos) refuse(path, "it is not text; save it as UTF-8");
}

std::string read_bytes(const std::filesystem::path& path, int64_t most_bytes) {
  const auto require_within = [&](int64_t size) {
    if (size <= most_bytes) return;
    refuse(path,
           fmt::format("it is longer than {}", format_bytes(static_cast<double>(most_bytes))));
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || fstat(file.get(), &status) != 0) refuse(path, std::strerror(errno));
  require_within(status.st_size);
  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 65536> chunk;
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) refuse(path, std::strerror(errno));
    bytes.append(chunk.data(), static_cast<size_t>(count));
    require_within(std::ssize(bytes));
    if (!is_utf16(bytes)) require_text(path, {chunk.data(), static_cast<size_t>(count)});
  }
  return bytes;
}

std::string from_utf16(const std::filesystem::path& path, std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) refuse(path, fmt::format("byte {} is not UTF-16", bytes.size() - unread + 1));
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_document(const std::filesystem::path& path, int64_t most_bytes) {
  std::string bytes = read_bytes(path, most_bytes);
  if (is_utf16(bytes)) {
    bytes = from_utf16(path, std::move(bytes));
    require_text(path, bytes);
  }
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  size_t length = 0;
  for (size_t i = bytes.starts_with(kMark) ? kMark.size() : 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r' || bytes[i + 1] != '\n')
      bytes[length++] = bytes[i] == '\r' ? '\n' : bytes[i];
  }
  bytes.resize(length);
  return bytes;
}

}  // namespace opgauge
