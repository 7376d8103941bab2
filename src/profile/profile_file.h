#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/byte_stream.h"
#include "profile/profile.h"
#include "profile/readers/table.h"
#include "profile/sqlite_file.h"

namespace opgauge {

struct ProfileFormat;

/// A file, recognised by its content. Every method throws InputError, without the file's name.
class ProfileFile {
 public:
  explicit ProfileFile(const std::string& path, std::function<void(int64_t)> on_read = {});

  /// Empty if it is no profile.
  std::string_view format() const;

  /// Of two files of one run, the one with the lower number says more.
  size_t preference() const;

  /// Whether it only adds copies or calls to another file's kernels.
  bool is_companion() const;

  /// Adds it to the profile, or says why it is none.
  void read(Profile& profile);

 private:
  void recognise();
  std::string why_unknown();

  std::string path_;
  ByteStream stream_;
  const ProfileFormat* format_ = nullptr;
  std::optional<Header> header_;
  std::unique_ptr<SqliteFile> database_;
};

}  // namespace opgauge
