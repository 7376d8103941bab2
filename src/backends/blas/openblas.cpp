#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "backends/blas/cblas.h"
#include "base/files.h"
#include "base/text.h"
#include "device/isa.h"

namespace opgauge::backend {
namespace {

std::string core_of(const blas::Library& library) {
  return library.require<const char*()>("openblas_get_corename")();
}

/// OpenBLAS takes a CPU that is newer than itself for a very old one, and runs five times slower.
/// The core type to force then, or null.
const char* better_core(const std::string& core) {
  constexpr std::array kBeforeAvx2{"unknown", "katmai",    "prescott",   "core2",
                                   "nehalem", "barcelona", "sandybridge"};
  if (std::ranges::count(kBeforeAvx2, lowercase(core)) == 0) return nullptr;
  if (cpu_supports(Isa::kAvx512)) return "SkylakeX";
  return cpu_supports(Isa::kAvx2) ? "Haswell" : nullptr;
}

const blas::Library& openblas() {
  static const blas::Library loaded = [] {
    blas::Library library("OPGAUGE_OPENBLAS", {"libopenblas.so.0", "libopenblas.so"},
                          "install OpenBLAS");
    const char* better = better_core(core_of(library));
    if (better != nullptr && !environment_variable("OPENBLAS_CORETYPE")) {
      setenv("OPENBLAS_CORETYPE", better, 1);
      library.reload();
    }
    return library;
  }();
  return loaded;
}

std::unique_ptr<Runner> prepare_add(const opgauge_call& call) {
  return fastest_route(with_float32_detours(blas::add_routes(openblas()), call), call);
}

std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call) {
  return fastest_route(with_float32_detours(blas::matmul_routes(openblas()), call), call);
}

}  // namespace

std::string describe() {
  constexpr std::array kThreading{"no threads", "pthreads", "OpenMP"};
  const std::string config = openblas().require<const char*()>("openblas_get_config")();
  if (config.find("USE64BITINT") != std::string::npos)
    throw Unsupported("this OpenBLAS has 64-bit integers");
  const int threading = openblas().require<int()>("openblas_get_parallel")();
  return fmt::format("{} ({}{}, {})", config.substr(0, config.find(' ', config.find(' ') + 1)),
                     core_of(openblas()),
                     environment_variable("OPENBLAS_CORETYPE") ? " by OPENBLAS_CORETYPE" : "",
                     kThreading.at(threading));
}

std::vector<OperatorEntry> supported_operators() {
  return {{"add", prepare_add}, {"matmul", prepare_matmul}};
}

}  // namespace opgauge::backend
