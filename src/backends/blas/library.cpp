#include "backends/blas/library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/files.h"

namespace opgauge::backend::blas {

Library::Library(const std::string& variable, const std::vector<std::string>& files,
                 const std::string& advice) {
  const auto chosen = environment_variable(variable);
  for (const std::string& file : chosen ? std::vector{*chosen} : files) {
    file_ = file;
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  if (chosen) throw Unsupported(fmt::format("{}: {}", variable, dlerror()));
  throw Unsupported(fmt::format("{} was not found; {}, or set {} to its path",
                                std::filesystem::path(files.front()).filename().string(), advice,
                                variable));
}

void Library::reload() {
  dlclose(handle_);
  handle_ = dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) throw Unsupported(dlerror());
}

void* Library::address_of(const char* name) const {
  if (void* address = dlsym(handle_, name)) return address;
  // The OpenBLAS that NumPy and SciPy publish prefixes its names.
  return dlsym(handle_, fmt::format("scipy_{}", name).c_str());
}

}  // namespace opgauge::backend::blas
