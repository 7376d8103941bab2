#include "store/file_stamps.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <sstream>

#include "base/files.h"
#include "base/hash.h"

namespace opgauge {
namespace {

std::chrono::nanoseconds as_duration(timespec time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Unlike the time of modification, that of the last change cannot be set back.
std::string stamp_of(const struct stat& status) {
  return fmt::format("{}:{}:{}", status.st_ino, status.st_size,
                     as_duration(status.st_ctim).count());
}

}  // namespace

std::string stamp_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? stamp_of(status) : "";
}

std::optional<std::string> FileStamps::listing_of(const std::set<std::string>& paths) {
  std::string listing;
  for (const std::string& path : paths) {
    const std::string& content = digest(path);
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) continue;
    if (as_duration(status.st_ctim) >= made_.time_since_epoch()) return std::nullopt;
    listing += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', path, stamp_of(status), content);
  }
  return listing;
}

bool FileStamps::still_holds(const std::string& listing) {
  std::istringstream fields(listing);
  for (std::string path, stamp, content; std::getline(fields, path, '\0') &&
                                         std::getline(fields, stamp, '\0') &&
                                         std::getline(fields, content, '\0');) {
    if (stamp_of(path) != stamp && (content.empty() || digest(path) != content)) return false;
  }
  return true;
}

const std::string& FileStamps::digest(const std::string& path) {
  constexpr int64_t kLargestRead = 1 << 20;
  const auto [known, is_new] = digests_.try_emplace(path);
  struct stat status{};
  if (is_new && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
      status.st_size <= kLargestRead) {
    if (const auto content = read_file(path)) known->second = digest_of(*content);
  }
  return known->second;
}

}  // namespace opgauge
