#pragma once

#include <cstdint>
#include <optional>

namespace opgauge::ascend {

/// A part of a raw capture. With neither, the whole.
struct Selection {
  std::optional<uint32_t> model;
  std::optional<uint64_t> iteration;

  bool is_whole() const { return !model && !iteration; }
};

}  // namespace opgauge::ascend
