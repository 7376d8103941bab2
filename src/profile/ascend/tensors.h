#pragma once

#include <string_view>

#include "profile/ascend/host.h"

namespace opgauge::ascend {

inline constexpr size_t kTensorBytes = 44;

/// Turns packed tensors into msprof's notation, once for each distinct list.
class TensorLists {
 public:
  explicit TensorLists(Host& host) : host_(host) {}

  /// Its place in the host's `tensors`.
  uint32_t add(std::string_view packed);

 private:
  Host& host_;
  Texts seen_;
};

}  // namespace opgauge::ascend
