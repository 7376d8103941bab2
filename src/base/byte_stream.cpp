#include "base/byte_stream.h"

#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/interrupt.h"

namespace opgauge {
namespace {

/// Small enough that a piece is still in the cache when it is parsed.
constexpr size_t kPiece = 128 << 10;

}  // namespace

struct ByteStream::Source {
  gzFile file = nullptr;
  bool is_regular = false;
  int64_t size = 0;
  int64_t bytes_reported = 0;
  iconv_t converter = nullptr;
  std::string unconverted;

  ~Source() {
    if (file != nullptr) gzclose(file);
    if (converter != nullptr) iconv_close(converter);
  }
};

ByteStream::ByteStream(const std::string& path, std::function<void(int64_t)> on_read)
    : source_(std::make_unique<Source>()), on_read_(std::move(on_read)) {
  source_->file = gzopen(path.c_str(), "rbe");
  if (source_->file == nullptr) throw InputError(std::strerror(errno));
  struct stat status{};
  source_->is_regular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  source_->size = source_->is_regular ? status.st_size : 0;
  extend();
  if (window().starts_with("\xff\xfe") || window().starts_with("\xfe\xff")) {
    source_->converter = iconv_open("UTF-8", "UTF-16");
    source_->unconverted = window();
    end_ = begin_;
    extend();
  }
  if (window().starts_with("\xef\xbb\xbf")) consume(3);
}

ByteStream::~ByteStream() = default;

int64_t ByteStream::file_size() const { return source_->size; }

bool ByteStream::is_plain_file() const {
  return source_->is_regular && gzdirect(source_->file) == 1;
}

size_t ByteStream::read_raw(char* to, size_t room) {
  if (!damage_.empty()) return 0;
  const int count = gzread(source_->file, to, static_cast<unsigned>(room));
  int code = Z_OK;
  gzerror(source_->file, &code);
  if (code == Z_ERRNO) throw InputError(std::strerror(errno));
  if (code != Z_OK) {
    damage_ = code == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is corrupt";
  }
  if (const int64_t offset = gzoffset(source_->file); on_read_ && offset > 0) {
    on_read_(offset - source_->bytes_reported);
    source_->bytes_reported = offset;
  }
  return static_cast<size_t>(std::max(0, count));
}

size_t ByteStream::read_utf16(char* to, size_t room) {
  std::string& raw = source_->unconverted;
  raw.append(to, read_raw(to, room / 2));
  char* from = raw.data();
  size_t unread = raw.size();
  size_t left = room;
  const bool failed =
      iconv(source_->converter, &from, &unread, &to, &left) == static_cast<size_t>(-1);
  if (failed && errno == EILSEQ) throw InputError("it starts as UTF-16, but does not go on so");
  raw.erase(0, raw.size() - unread);
  return room - left;
}

bool ByteStream::extend() {
  if (is_exhausted_) return false;
  throw_if_interrupted();
  const size_t kept = end_ - begin_;
  if (kept > 0) std::memmove(buffer_.data() + 1, buffer_.data() + begin_, kept);
  begin_ = 1;
  end_ = 1 + kept;
  // Doubling keeps the work on one long record linear.
  const size_t room = std::clamp<size_t>(kept, kPiece, 1 << 28);
  if (buffer_.size() < end_ + room + kPadding) buffer_.resize(end_ + room + kPadding);
  char* to = buffer_.data() + end_;
  const size_t count = source_->converter != nullptr ? read_utf16(to, room) : read_raw(to, room);
  end_ += count;
  std::fill_n(buffer_.data() + end_, kPadding, '\0');
  is_exhausted_ = count == 0;
  return !is_exhausted_;
}

void ByteStream::fill(size_t size) {
  while (window().size() < size && extend()) continue;
}

}  // namespace opgauge
