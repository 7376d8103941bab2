#include "device/isa.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge {
namespace {

struct IsaName {
  Isa isa;
  std::string_view name;
};

constexpr std::array<IsaName, 4> kBestFirst{{
    {Isa::kAvx512, "avx512"},
    {Isa::kAvx2, "avx2"},
    {Isa::kNeon, "neon"},
    {Isa::kPortable, "portable"},
}};

}  // namespace

std::string_view name_of(Isa isa) {
  for (const IsaName& entry : kBestFirst) {
    if (entry.isa == isa) return entry.name;
  }
  return {};
}

bool cpu_supports(Isa isa) {
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("f16c");
  if (isa == Isa::kAvx2) return avx2;
  if (isa == Isa::kAvx512) {
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  }
#else
  if (isa == Isa::kNeon) return true;
#endif
  return isa == Isa::kPortable;
}

Isa best_isa() { return std::ranges::find_if(kBestFirst, cpu_supports, &IsaName::isa)->isa; }

Isa selected_isa() {
  const auto forced = environment_variable("OPGAUGE_ISA");
  if (!forced) return best_isa();
  for (const auto& [isa, name] : kBestFirst) {
    if (lowercase(*forced) != name) continue;
    if (!cpu_supports(isa)) throw InputError(fmt::format("OPGAUGE_ISA: this CPU lacks {}", name));
    return isa;
  }
  throw InputError("OPGAUGE_ISA: " +
                   unknown_name("instruction set", *forced, names_of(kBestFirst)));
}

}  // namespace opgauge
