#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <initializer_list>
#include <string>

namespace opgauge {

/// A C library that is opened at run time and stays open. Its functions return 0 on success.
class VendorLibrary {
 public:
  /// Takes the first that loads.
  explicit VendorLibrary(std::initializer_list<const char*> files) {
    for (const char* file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) problem_ = fmt::format("{} is not installed", *files.begin());
  }

  /// False if it fails; `problem` then says how.
  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) {
    if (handle_ == nullptr) return false;
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(handle_, name));
    const int status = function != nullptr ? function(arguments...) : 1;
    if (status == 0) return true;
    problem_ = function != nullptr ? fmt::format("{} returned {}", name, status)
                                   : fmt::format("the library has no {}", name);
    return false;
  }

  const std::string& problem() const { return problem_; }

 private:
  void* handle_ = nullptr;
  std::string problem_;
};

}  // namespace opgauge
