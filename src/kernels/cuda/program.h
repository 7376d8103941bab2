#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "kernels/cuda/family.h"
#include "kernels/cuda/launch.h"

// What the planners of all operators share.

namespace opgauge::cuda {

/// The launch of `device/<kernel>.cu`, with the macros that every kernel takes. No offset or count
/// in the kernel may be more than a block's work above `largest_index`.
Launch launch_of(const std::string& kernel, const KernelRequest& request, int64_t blocks,
                 int64_t threads, int64_t largest_index);

struct Number {
  const char* name;
  int64_t value;
};

Settings settings_of(std::initializer_list<Number> numbers);

/// "1, 2, 3".
std::string list_of(const std::vector<int64_t>& numbers);

Alternatives alternatives_of(const char* name, const std::vector<int64_t>& values);

std::optional<int64_t> read_power_of_two(SettingsReader& given, const std::string& name,
                                         int64_t least, int64_t most);

/// Throws InputError for a count of elements that no card has the memory for. Below it, no count
/// in a plan can overflow.
void require_fit(const std::vector<int64_t>& shape);

}  // namespace opgauge::cuda
