#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

/// A profile's timeline, small enough to draw. Times are nanoseconds from its start.
struct Tracks {
  enum class Work : uint8_t { kCompute, kCommunication, kCopy, kHost };
  static constexpr std::array<std::string_view, 4> kWorkNames{"compute", "communication", "copy",
                                                              "host"};

  struct Label {
    std::string name;
    Work work = Work::kCompute;
  };

  /// One event, or a run of short ones under the label of the longest.
  struct Slice {
    int64_t start = 0;
    int64_t duration = 0;
    uint32_t label = 0;
    uint32_t count = 1;
  };

  struct Track {
    std::string name;
    std::vector<Slice> slices;  ///< By start.
  };

  std::vector<Label> labels;
  std::vector<Track> tracks;
  int64_t tracks_left_out = 0;
};

}  // namespace opgauge
