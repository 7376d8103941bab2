#include "profile/ascend/records.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <bit>

#include "base/descriptor.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace opgauge::ascend {
namespace {

namespace fs = std::filesystem;
using enum Caveat::Severity;
using Slice = DataFiles::Slice;

static_assert(std::endian::native == std::endian::little);

void note_skipped(Caveats& caveats, const fs::path& file, std::string place, int64_t count) {
  // By folder: thousands of bad slices must not become thousands of caveats.
  tally(caveats, {kWarning,
                  "skipped-records",
                  "Records were skipped",
                  file.parent_path(),
                  count,
                  {fmt::format("{}, {}", file.filename().string(), place)}});
}

/// Appends the slice to `buffer` piece by piece, and calls `drain` after each.
void read_slice(const Slice& slice, std::string& buffer, Caveats& caveats,
                const std::function<void(size_t added, bool is_last)>& drain) {
  constexpr uint64_t kPiece = 128 << 10;
  const Descriptor file(open(slice.path.c_str(), O_RDONLY | O_CLOEXEC));
  for (uint64_t left = slice.size; left > 0;) {
    throw_if_interrupted();
    const size_t held = buffer.size();
    buffer.resize(held + std::min(left, kPiece));
    const ssize_t added =
        file.is_open() ? read(file.get(), &buffer[held], buffer.size() - held) : -1;
    buffer.resize(held + std::max<ssize_t>(added, 0));
    if (added < 0) note_skipped(caveats, slice.path, std::strerror(errno), 1);
    left = added > 0 ? left - added : 0;
    drain(buffer.size() - held, left == 0);
  }
}

/// Cuts the joined slices of one stream into records, and finds their start again after damage.
class Scanner {
 public:
  Scanner(const Layout& layout, bool is_static, Caveats& caveats,
          const std::function<void(const Record&)>& take)
      : layout_(layout), is_static_(is_static), caveats_(caveats), take_(take) {}

  void scan(const DataFiles::Stream& stream) {
    for (const auto& [number, slice] : stream) left_ += slice.size;
    int64_t expected = 0;
    for (const auto& [number, slice] : stream) {
      const bool follows = number == expected;
      if (!follows) note_missing(slice, expected, number);
      expected = number + 1;
      position_ = 0;
      read_slice(slice, buffer_, caveats_, [&](size_t added, bool is_last) {
        if (position_ == 0) enter(slice, buffer_.size() - added, follows);
        position_ += static_cast<int64_t>(added);
        drain(is_last);
      });
      left_ -= slice.size;
    }
    drop_cut(buffer_.size());
  }

 private:
  bool is_checked() const {
    return layout_.varies || (layout_.magic != 0 && layout_.is_magic_sure);
  }

  uint16_t word(size_t at) const {
    uint16_t value = 0;
    if (at + 2 <= buffer_.size()) std::memcpy(&value, &buffer_[at], 2);
    return value;
  }

  /// The size of the record that starts here, or 0 if none can.
  size_t size_at(size_t at) const {
    if (!layout_.varies) return has_magic(at) || !is_checked() ? layout_.size : 0;
    const size_t size = word(at + 2);
    return size >= 16 && size <= layout_.size && size % 8 == 0 ? size : 0;
  }
  bool has_magic(size_t at) const { return word(at + layout_.magic_at) == layout_.magic; }
  bool starts_or_ends(size_t at) const { return at == buffer_.size() || size_at(at) != 0; }

  /// Decides whether the bytes carried over begin a record that this slice completes.
  void enter(const Slice& slice, size_t carried, bool follows) {
    const bool is_cut = layout_.varies ? false
                        : is_checked() ? has_magic(carried) && !starts_or_ends(layout_.size)
                                       : left_ % layout_.size == 0;
    if (!follows || is_cut) drop_cut(carried);
    const bool is_first = file_ == nullptr;
    file_ = &slice.path;
    if (is_checked() || (follows && !is_first)) return;
    const size_t surplus = std::min<size_t>(left_ % layout_.size, buffer_.size());
    const bool is_in_front =
        !follows || (layout_.magic != 0 && has_magic(surplus) && !has_magic(0));
    if (surplus == 0 || !is_in_front) return;
    note_skipped(caveats_, *file_, "byte 0: it starts inside a record", 1);
    buffer_.erase(0, surplus);
  }

  void drain(bool is_last) {
    const size_t least = !is_last ? 3 * layout_.size : layout_.varies ? 4 : layout_.size;
    size_t at = 0;
    while (at + least <= buffer_.size()) {
      const size_t size = size_at(at);
      const int64_t offset =
          std::max<int64_t>(0, position_ - static_cast<int64_t>(buffer_.size() - at));
      if (size == 0 || (lost_ > 0 && !starts_or_ends(at + size))) {
        at += pass_damage(at, offset);
        continue;
      }
      if (at + size > buffer_.size()) break;
      lost_ = 0;
      take_({std::string_view(buffer_).substr(at, size), is_static_, *file_, offset, caveats_});
      at += size;
    }
    buffer_.erase(0, at);
  }

  /// One bad record is stepped over. Otherwise two good ones in a row are looked for.
  size_t pass_damage(size_t at, int64_t offset) {
    if (lost_ % layout_.size == 0) {
      note_skipped(caveats_, *file_,
                   fmt::format("byte {}: bad {}", offset, layout_.varies ? "size" : "magic number"),
                   1);
    }
    if (lost_ == 0 && !layout_.varies && starts_or_ends(at + layout_.size)) return layout_.size;
    ++lost_;
    return 1;
  }

  void drop_cut(size_t bytes) {
    if (bytes == 0 || file_ == nullptr) return;
    if (lost_ == 0) note_skipped(caveats_, *file_, "end: it is cut off inside a record", 1);
    buffer_.erase(0, bytes);
  }

  void note_missing(const Slice& next, int64_t first, int64_t end) {
    tally(caveats_, {kWarning,
                     "missing-slices",
                     "Slices are missing, or were aged out",
                     next.path.parent_path(),
                     std::min<int64_t>(end - first, INT32_MAX),
                     {"before " + next.path.filename().string()}});
  }

  const Layout& layout_;
  bool is_static_;
  Caveats& caveats_;
  const std::function<void(const Record&)>& take_;
  std::string buffer_;
  const fs::path* file_ = nullptr;
  int64_t position_ = 0;  ///< Of the buffer's end in the slice.
  uint64_t left_ = 0;     ///< In this slice and the later ones.
  size_t lost_ = 0;       ///< Bytes since the damage began.
};

}  // namespace

size_t Record::count(size_t place, size_t most) const {
  if (u32(place) <= most) return u32(place);
  skip(fmt::format("it claims {} entries, and has room for {}", u32(place), most));
  return 0;
}

void Record::skip(std::string_view cause) const {
  note_skipped(caveats, file, fmt::format("byte {}: {}", offset, cause), 1);
}

DataFiles::DataFiles(const fs::path& folder) {
  constexpr std::string_view kSlice = ".slice_";
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    std::string name = at->path().filename();
    const size_t cut = name.rfind(kSlice);
    if (cut == std::string::npos || !at->is_regular_file(error)) continue;
    const int64_t number = parse_integer(name.substr(cut + kSlice.size())).value_or(-1);
    const uint64_t size = at->file_size(error);
    if (number < 0 || number > INT32_MAX || error) continue;
    name.resize(cut);
    const bool is_static = name.starts_with("unaging.");
    if (is_static || name.starts_with("aging.")) name.erase(0, name.find('.') + 1);
    if (const size_t dot = name.rfind('.');
        dot != std::string::npos && parse_integer(name.substr(dot + 1))) {
      name.resize(dot);
    }
    (is_static ? files_[name].unaging : files_[name].aging)[number] = {at->path(), size};
  }
}

const DataFiles::Streams& DataFiles::streams(std::string_view name) const {
  static const Streams kAbsent;
  const auto found = files_.find(name);
  return found != files_.end() ? found->second : kAbsent;
}

uint64_t DataFiles::size(std::string_view name) const {
  uint64_t total = 0;
  for (const Stream* stream : {&streams(name).unaging, &streams(name).aging}) {
    for (const auto& [number, slice] : *stream) total += slice.size;
  }
  return total;
}

std::vector<std::string> DataFiles::names() const {
  std::vector<std::string> names;
  for (const auto& [name, streams] : files_) {
    if (has(name)) names.push_back(name);
  }
  return names;
}

void DataFiles::each_record(std::string_view name, const Layout& layout, Caveats& caveats,
                            const std::function<void(const Record&)>& take) const {
  Scanner(layout, true, caveats, take).scan(streams(name).unaging);
  Scanner(layout, false, caveats, take).scan(streams(name).aging);
}

void DataFiles::each_entry(
    std::string_view name, Caveats& caveats,
    const std::function<void(std::string_view, std::string_view)>& take) const {
  const auto drain = [&](std::string& text, size_t end) {
    for (size_t at = 0; at < end;) {
      const size_t stop = std::min(text.find('\n', at), end);
      const std::string_view line = trim(std::string_view(text).substr(at, stop - at));
      const size_t colon = line.find(':');
      if (colon != std::string_view::npos) take(line.substr(0, colon), line.substr(colon + 1));
      at = stop + 1;
    }
    text.erase(0, end);
  };
  for (const Stream* stream : {&streams(name).unaging, &streams(name).aging}) {
    std::string text;
    for (const auto& [number, slice] : *stream) {
      read_slice(slice, text, caveats, [&](size_t added, bool) {
        if (text.find('\n', text.size() - added) != std::string::npos)
          drain(text, text.rfind('\n'));
      });
    }
    drain(text, text.size());
  }
}

}  // namespace opgauge::ascend
