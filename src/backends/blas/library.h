#pragma once

#include <string>
#include <vector>

#include "backends/common/backend.h"

namespace opgauge::backend::blas {

/// A BLAS that is looked for at run time, so that installing one needs no rebuild.
class Library {
 public:
  /// Opens the file that the environment variable names, else the first of `files` that loads.
  /// Throws Unsupported, with `advice` on how to get it.
  Library(const std::string& variable, const std::vector<std::string>& files,
          const std::string& advice);

  /// Opens it afresh, so that it reads its environment again.
  void reload();

  /// Null if there is no such function.
  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

  template <typename Function>
  Function* require(const char* name) const {
    if (auto* function = find<Function>(name)) return function;
    throw Unsupported(file_ + " has no " + name);
  }

 private:
  void* address_of(const char* name) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace opgauge::backend::blas
