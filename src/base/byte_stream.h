#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

/// A moving window on a file of any size, or a pipe. It unpacks gzip, drops a byte order mark and
/// turns UTF-16 into UTF-8. Every method may throw InputError, without the file's name.
class ByteStream {
 public:
  /// Bytes that may be read past the end of the window, and one before it may be overwritten.
  static constexpr size_t kPadding = 128;

  /// `on_read` is told of each piece taken from the disk, by its size.
  explicit ByteStream(const std::string& path, std::function<void(int64_t)> on_read = {});
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }
  char* data() { return buffer_.data() + begin_; }

  /// Lengthens the window, which may move it. False at the end of the file.
  bool extend();

  /// Extends until the window holds `size` bytes, or all that is left.
  void fill(size_t size);

  void consume(size_t count) {
    begin_ += count;
    offset_ += static_cast<int64_t>(count);
  }

  /// Of the window's start, in the unpacked text.
  int64_t offset() const { return offset_; }
  bool is_exhausted() const { return is_exhausted_; }

  /// On the disk; 0 for a pipe.
  int64_t file_size() const;

  /// Whether another reader that opens the path would see the same bytes.
  bool is_plain_file() const;

  /// What was wrong with the compression, if it ended the stream early.
  const std::string& damage() const { return damage_; }

 private:
  struct Source;

  size_t read_raw(char* to, size_t room);
  size_t read_utf16(char* to, size_t room);

  std::unique_ptr<Source> source_;
  std::function<void(int64_t)> on_read_;
  std::vector<char> buffer_;
  size_t begin_ = 1;
  size_t end_ = 1;
  int64_t offset_ = 0;
  bool is_exhausted_ = false;
  std::string damage_;
};

}  // namespace opgauge
