#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <initializer_list>
#include <string>
#include <vector>

namespace opgauge {

/// A C library that is opened at run time and stays open. Its functions return 0 on success.
class VendorLibrary {
 public:
  VendorLibrary() = default;

  /// Takes the first that loads.
  explicit VendorLibrary(std::initializer_list<const char*> files)
      : VendorLibrary(std::vector<std::string>(files.begin(), files.end())) {}

  explicit VendorLibrary(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) problem_ = fmt::format("{} is not installed", files.front());
  }

  bool is_open() const { return handle_ != nullptr; }

  /// Null if it has no such function.
  template <typename Result, typename... Arguments>
  auto find(const char* name) const {
    return reinterpret_cast<Result (*)(Arguments...)>(is_open() ? dlsym(handle_, name) : nullptr);
  }

  /// False if it fails; `problem` then says how.
  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) {
    if (handle_ == nullptr) return false;
    const auto function = find<int, Arguments...>(name);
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
