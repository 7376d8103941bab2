#pragma once

#include <stdexcept>

namespace opgauge::cuda {

/// What a kernel may not do on a GPU, or could get wrong results by.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Fault(otherwise);
}

}  // namespace opgauge::cuda
