#include "kernels/cuda/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"
#include "kernels/cuda/device_files.h"
#include "tensor/shape.h"

namespace opgauge::cuda {
namespace {

/// The file with each that it includes in the place of the first line that does.
std::string source_of(const std::string& name) {
  constexpr std::string_view kInclude = "#include \"";
  constexpr std::string_view kOnce = "#pragma once\n";
  std::string source(kDeviceFiles.at(name));
  std::set<std::string> included;
  for (size_t at = source.find(kInclude); at != std::string::npos; at = source.find(kInclude, at)) {
    const size_t begin = at + kInclude.size();
    const size_t end = source.find('"', begin);
    const auto [file, is_new] = included.insert(source.substr(begin, end - begin));
    source.replace(at, end + 1 - at, is_new ? kDeviceFiles.at(*file).substr(kOnce.size()) : "");
  }
  return source;
}

}  // namespace

Launch launch_of(const std::string& kernel, const KernelRequest& request, int64_t blocks,
                 int64_t threads, int64_t largest_index) {
  constexpr int64_t kGridWidth = int64_t{1} << 30;
  constexpr int64_t kLargestInt = (int64_t{1} << 31) - (1 << 20);
  Launch launch;
  launch.grid[0] = static_cast<uint32_t>(std::min(blocks, kGridWidth));
  launch.grid[1] = static_cast<uint32_t>(ceil_div(blocks, kGridWidth));
  launch.threads = static_cast<uint32_t>(threads);
  launch.alignment = std::clamp<int64_t>(request.alignment, size_of(request.dtype), kWidestAccess);
  launch.program.source = source_of(kernel + ".cu");
  launch.program.entry = "opgauge_" + kernel;
  launch.program.macros = settings_of({{"BLOCKS", blocks},
                                       {"GRID_WIDTH", kGridWidth},
                                       {"THREADS", threads},
                                       {"ALIGNMENT", launch.alignment}});
  const bool is_small = blocks <= kGridWidth && largest_index < kLargestInt;
  launch.program.macros["INDEX"] = is_small ? "int" : "long long";
  return launch;
}

Settings settings_of(std::initializer_list<Number> numbers) {
  Settings settings;
  for (const auto& [name, value] : numbers) settings[name] = std::to_string(value);
  return settings;
}

std::string list_of(const std::vector<int64_t>& numbers) {
  return join(numerals_of(numbers), ", ");
}

Alternatives alternatives_of(const char* name, const std::vector<int64_t>& values) {
  Alternatives alternatives;
  for (const int64_t value : std::set(values.begin(), values.end())) {
    alternatives.push_back(settings_of({{name, value}}));
  }
  return alternatives;
}

std::optional<int64_t> read_power_of_two(SettingsReader& given, const std::string& name,
                                         int64_t least, int64_t most) {
  const std::optional<int64_t> value = given.integer(name, least, most);
  if (value && !std::has_single_bit(static_cast<uint64_t>(*value))) {
    throw InputError(fmt::format("{} must be a power of two, not {}", name, *value));
  }
  return value;
}

void require_fit(const std::vector<int64_t>& shape) {
  constexpr int64_t kMost = int64_t{1} << 40;
  if (const int64_t elements = element_count(shape); elements > kMost) {
    throw InputError(fmt::format("a tensor of {} elements is too large for a GPU", elements));
  }
}

}  // namespace opgauge::cuda
