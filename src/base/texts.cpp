#include "base/texts.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace opgauge {

TextId Texts::intern(std::string_view text) {
  if (text.empty()) return 0;
  const auto hash = static_cast<uint32_t>(XXH3_64bits(text.data(), text.size()));
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  for (; slots_[at].id != 0; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && texts_[slots_[at].id] == text) return slots_[at].id;
  }
  const auto id = static_cast<TextId>(texts_.size());
  slots_[at] = {hash, id};
  texts_.emplace_back(text);
  if (2 * texts_.size() > slots_.size()) grow();
  return id;
}

void Texts::grow() {
  std::vector<Slot> larger(4 * slots_.size());
  const size_t mask = larger.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.id == 0) continue;
    size_t at = slot.hash & mask;
    while (larger[at].id != 0) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

}  // namespace opgauge
