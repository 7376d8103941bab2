#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

/// A place in `Texts`. 0 is the empty text, which stands for a missing one.
using TextId = uint32_t;

/// Keeps each distinct text once, so that a table of millions of rows holds only numbers.
class Texts {
 public:
  TextId intern(std::string_view text);

  /// The view lasts as long as this object.
  std::string_view operator[](TextId id) const { return texts_[id]; }
  size_t size() const { return texts_.size(); }

 private:
  struct Slot {
    uint32_t hash = 0;
    TextId id = 0;
  };

  void grow();

  std::deque<std::string> texts_{1};
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

}  // namespace opgauge
