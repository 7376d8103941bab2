#include "profile/ascend/tensors.h"

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "base/text.h"

namespace opgauge::ascend {
namespace {

struct PackedTensor {
  uint32_t is_output;
  uint32_t format;
  uint32_t type;
  std::array<uint32_t, 8> sizes;
};
static_assert(sizeof(PackedTensor) == kTensorBytes);

std::string format_name(uint32_t format) {
  if (format == kNoId) return "UNDEFINED";
  const std::string name(name_in(Numbering::kFormat, format & 0xFF));
  const uint32_t variant = format >> 8 & 0xFFFF;
  return name.empty()   ? std::to_string(format)
         : variant == 0 ? name
                        : name + ':' + std::to_string(variant);
}

}  // namespace

uint32_t TensorLists::add(std::string_view packed) {
  const TextId id = seen_.intern(packed);
  if (id < host_.tensors.size()) return id;
  std::array<std::vector<std::string>, 6> columns;
  for (size_t at = 0; at + kTensorBytes <= packed.size(); at += kTensorBytes) {
    PackedTensor tensor{};
    std::memcpy(&tensor, packed.data() + at, kTensorBytes);
    if (tensor.is_output > 1) continue;
    std::vector<std::string> sizes = numerals_of(tensor.sizes);
    std::erase(sizes, "0");
    const std::string_view type = name_in(Numbering::kDataType, tensor.type);
    const size_t first = 3 * tensor.is_output;
    columns[first].push_back(join(sizes, ","));
    columns[first + 1].emplace_back(type.empty() ? "UNDEFINED" : type);
    columns[first + 2].push_back(format_name(tensor.format));
  }
  Tensors& tensors = host_.tensors.emplace_back();
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].empty()) continue;
    const std::string text = join(columns[i], ";");
    tensors[i] = host_.texts.intern(i % 3 == 0 ? '"' + text + '"' : text);
  }
  return id;
}

}  // namespace opgauge::ascend
