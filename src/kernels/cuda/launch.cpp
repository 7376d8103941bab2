#include "kernels/cuda/launch.h"

#include <fmt/core.h>

#include "base/error.h"

namespace opgauge::cuda {

std::string Program::text() const {
  std::string defined;
  for (const auto& [name, value] : macros) defined += fmt::format("#define {} {}\n", name, value);
  return defined + source;
}

std::vector<uint64_t> Launch::arguments(std::span<const uint64_t> inputs,
                                        std::span<const uint64_t> outputs, uint64_t scratch) const {
  const auto require = [](std::string_view what, uint64_t address, uint64_t bytes) {
    if (address % bytes == 0) return;
    throw InputError(
        fmt::format("the kernel was planned for {} at a multiple of {} bytes, not at {:#x}", what,
                    bytes, address));
  };
  std::vector<uint64_t> all(inputs.begin(), inputs.end());
  all.insert(all.end(), outputs.begin(), outputs.end());
  for (const uint64_t address : all) require("tensors", address, alignment);
  require("scratch memory", scratch, kWidestAccess);
  all.push_back(scratch);
  return all;
}

}  // namespace opgauge::cuda
