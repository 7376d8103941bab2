#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace opgauge::cpu {

/// Zeroed, page-aligned working memory for a kernel.
class Scratch {
 public:
  explicit Scratch(int64_t floats = 0);

  float* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(float* data) const { std::free(data); }
  };
  std::unique_ptr<float, Free> data_;
};

}  // namespace opgauge::cpu
