#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "tensor/dtype.h"

namespace opgauge::cpu {

/// Zeroed, page-aligned working memory for a kernel.
class Scratch {
 public:
  explicit Scratch(int64_t elements = 0, DType dtype = DType::kFloat32);

  template <typename T = void>
  T* data() const {
    return static_cast<T*>(data_.get());
  }
  void* at(int64_t element) const { return advanced(data(), element, dtype_); }

 private:
  struct Free {
    void operator()(void* data) const { std::free(data); }
  };
  std::unique_ptr<void, Free> data_;
  DType dtype_;
};

}  // namespace opgauge::cpu
