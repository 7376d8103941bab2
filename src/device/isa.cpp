#include "device/isa.h"

#include <fmt/core.h>

#include <array>

#if defined(__x86_64__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge {
namespace {

struct IsaName {
  Isa isa;
  std::string_view name;
};

constexpr std::array<IsaName, 6> kNames{{
    {Isa::kAmx, "amx"},
    {Isa::kAvx512Bf16, "avx512bf16"},
    {Isa::kAvx512, "avx512"},
    {Isa::kAvx2, "avx2"},
    {Isa::kNeon, "neon"},
    {Isa::kPortable, "portable"},
}};

#if defined(__x86_64__)
bool has_f16c() {
  std::array<unsigned, 4> words{};
  return __get_cpuid(1, words.data(), &words[1], &words[2], &words[3]) != 0 &&
         (words[2] & bit_F16C) != 0;
}

bool acquire_amx() {
  constexpr unsigned kBFloat16AndTiles = 1U << 22 | 1U << 24;
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  std::array<unsigned, 4> words{};
  return __get_cpuid_count(7, 0, words.data(), &words[1], &words[2], &words[3]) != 0 &&
         (words[3] & kBFloat16AndTiles) == kBFloat16AndTiles &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

/// Each x86 set includes the ones before it.
Isa detect_best() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2") || !has_f16c()) {
    return Isa::kPortable;
  }
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl")) {
    return Isa::kAvx2;
  }
  if (!__builtin_cpu_supports("avx512bf16")) return Isa::kAvx512;
  return acquire_amx() ? Isa::kAmx : Isa::kAvx512Bf16;
}
#else
Isa detect_best() { return Isa::kNeon; }
#endif

}  // namespace

std::string_view name_of(Isa isa) {
  for (const IsaName& entry : kNames) {
    if (entry.isa == isa) return entry.name;
  }
  return {};
}

bool cpu_supports(Isa isa) { return isa == Isa::kNeon ? best_isa() == isa : isa <= best_isa(); }

bool cpu_is_amd() {
#if defined(__x86_64__)
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

Isa best_isa() {
  static const Isa best = detect_best();
  return best;
}

Isa selected_isa() {
  const auto forced = environment_variable("OPGAUGE_ISA");
  if (!forced) return best_isa();
  for (const auto& [isa, name] : kNames) {
    if (lowercase(*forced) != name) continue;
    if (!cpu_supports(isa)) throw InputError(fmt::format("OPGAUGE_ISA: this CPU lacks {}", name));
    return isa;
  }
  throw InputError("OPGAUGE_ISA: " + unknown_name("instruction set", *forced, names_of(kNames)));
}

}  // namespace opgauge
