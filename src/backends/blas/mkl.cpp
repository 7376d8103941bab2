#include <fmt/core.h>

#include <cstdlib>

#include "backends/blas/cblas.h"
#include "base/files.h"

namespace opgauge::backend {
namespace {

/// Intel's installer, conda and pip each put it in their own prefix.
std::vector<std::string> places_to_look() {
  std::vector<std::string> folders;
  for (const char* variable : {"MKLROOT", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
    if (const auto prefix = environment_variable(variable)) folders.push_back(*prefix + "/lib/");
  }
  folders.insert(folders.end(), {"", "/usr/local/lib/", "/opt/intel/oneapi/mkl/latest/lib/",
                                 "/opt/intel/oneapi/mkl/latest/lib/intel64/"});
  std::vector<std::string> files;
  for (const std::string& folder : folders) {
    for (const char* version : {"", ".3", ".2", ".1"}) {
      files.push_back(fmt::format("{}libmkl_rt.so{}", folder, version));
    }
  }
  return files;
}

const blas::Library& mkl() {
  static const blas::Library loaded = [] {
    setenv("MKL_INTERFACE_LAYER", "LP64", 1);
    return blas::Library("OPGAUGE_MKL", places_to_look(), "install Intel MKL");
  }();
  return loaded;
}

std::unique_ptr<Runner> prepare_add(const opgauge_call& call) {
  return fastest_route(with_float32_detours(blas::add_routes(mkl()), call), call);
}

std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call) {
  return fastest_route(with_float32_detours(blas::matmul_routes(mkl()), call), call);
}

/// MKLVersion. Before `patch` was added, padding held its place.
struct Version {
  int major;
  int minor;
  int update;
  int patch;
  const char* status;
  const char* build;
  const char* processor;
  const char* platform;
};

}  // namespace

std::string describe() {
  Version version{};
  mkl().require<void(Version*)>("MKL_Get_Version")(&version);
  return fmt::format("MKL {}.{} ({})", version.major, version.update,
                     version.processor != nullptr ? version.processor : "unknown code path");
}

std::vector<OperatorEntry> supported_operators() {
  return {{"add", prepare_add}, {"matmul", prepare_matmul}};
}

}  // namespace opgauge::backend
