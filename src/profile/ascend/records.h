#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profile/caveats.h"

namespace opgauge::ascend {

/// How the records of a file are told apart.
struct Layout {
  size_t size;  ///< The largest, if they vary.
  size_t magic_at = 0;
  uint16_t magic = 0;         ///< 0 if they have none.
  bool is_magic_sure = true;  ///< Otherwise it only shows where the first whole record starts.
  bool varies = false;        ///< Each gives its size in its second pair of bytes.
};

inline constexpr uint16_t kHostMagic = 0x5A5A;
inline constexpr uint16_t kDeviceMagic = 0x6BD3;
inline constexpr Layout kCompact{64, 0, kHostMagic};
inline constexpr Layout kAdditional{256, 0, kHostMagic};

/// Packed, little-endian bytes. They last only while the record is being handled.
struct Record {
  std::string_view bytes;
  bool is_static;  ///< From an `unaging` file.
  const std::filesystem::path& file;
  int64_t offset;
  Caveats& caveats;

  /// 0 past the end, which only a record of varying size can reach.
  template <typename T>
  T at(size_t place) const {
    T value{};
    if (place + sizeof(T) <= bytes.size()) std::memcpy(&value, bytes.data() + place, sizeof(T));
    return value;
  }
  uint8_t u8(size_t place) const { return at<uint8_t>(place); }
  uint16_t u16(size_t place) const { return at<uint16_t>(place); }
  uint32_t u32(size_t place) const { return at<uint32_t>(place); }
  uint64_t u64(size_t place) const { return at<uint64_t>(place); }

  /// The count at `place`. One above `most` gives 0, and a caveat.
  size_t count(size_t place, size_t most) const;

  void skip(std::string_view cause) const;
};

/// The sliced files of a `data` folder. A name is that of a file without its `aging.` or
/// `unaging.`, its device's number and its slice: "compact.task_track", "stars_soc.data".
class DataFiles {
 public:
  DataFiles() = default;
  explicit DataFiles(const std::filesystem::path& folder);

  bool has(std::string_view name) const { return size(name) > 0; }
  uint64_t size(std::string_view name) const;
  std::vector<std::string> names() const;

  /// How many records to make room for. A file's size alone is no reason to reserve gigabytes.
  size_t likely_records(std::string_view name, const Layout& layout) const {
    return std::min<uint64_t>(size(name) / layout.size, 1 << 24);
  }

  /// Gives every whole record in order, and notes what lies between them.
  void each_record(std::string_view name, const Layout& layout, Caveats& caveats,
                   const std::function<void(const Record&)>& take) const;

  /// For the dictionaries, whose lines are `key:text`.
  void each_entry(std::string_view name, Caveats& caveats,
                  const std::function<void(std::string_view, std::string_view)>& take) const;

  struct Slice {
    std::filesystem::path path;
    uint64_t size;
  };
  using Stream = std::map<int64_t, Slice>;

 private:
  struct Streams {
    Stream unaging;
    Stream aging;
  };

  const Streams& streams(std::string_view name) const;

  std::map<std::string, Streams, std::less<>> files_;
};

}  // namespace opgauge::ascend
