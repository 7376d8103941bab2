#include "tensor/dtype.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {

DType parse_dtype(std::string_view name) {
  const std::string lower = lowercase(trim(name));
  for (const DTypeInfo& type : kDTypes) {
    const bool is_alias = !lower.empty() && std::ranges::count(type.aliases, lower) > 0;
    if (type.name == lower || is_alias) return type.dtype;
  }
  throw InputError(unknown_name("data type", name, names_of(kDTypes)));
}

DType dtype_from_dlpack(DLDataType type) {
  for (const DTypeInfo& known : kDTypes) {
    if (known.dlpack.code == type.code && known.dlpack.bits == type.bits) return known.dtype;
  }
  throw InputError(fmt::format("unknown DLPack type: code {}, {} bits", type.code, type.bits));
}

}  // namespace opgauge
