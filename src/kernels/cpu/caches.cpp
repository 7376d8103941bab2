#include "kernels/cpu/caches.h"

#include <sched.h>

#include <algorithm>
#include <string>

#include "base/files.h"
#include "base/text.h"

namespace opgauge::cpu {
namespace {

// Not hwloc: every worker asks, and loading a topology takes longer than starting one.
Caches read_caches() {
  Caches found{32 << 10, 512 << 10, 8 << 20};
  const std::string cpu =
      "/sys/devices/system/cpu/cpu" + std::to_string(std::max(0, sched_getcpu()));
  for (int index = 0;; ++index) {
    const auto field = [&](const char* name) {
      const auto text = read_file(cpu + "/cache/index" + std::to_string(index) + "/" + name);
      return std::string(trim(text.value_or("")));
    };
    const auto level = parse_integer(field("level"));
    if (!level) break;
    const auto kibibytes = parse_integer(split(field("size"), 'K').front());
    if (!kibibytes || *kibibytes == 0 || field("type") == "Instruction") continue;
    if (*level == 1) found.l1 = *kibibytes << 10;
    if (*level == 2) found.l2 = *kibibytes << 10;
    if (*level >= 3) found.last = *kibibytes << 10;
  }
  return found;
}

}  // namespace

const Caches& caches() {
  static const Caches found = read_caches();
  return found;
}

}  // namespace opgauge::cpu
