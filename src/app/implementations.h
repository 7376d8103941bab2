#pragma once

#include <string>
#include <vector>

#include "app/python.h"
#include "measure/allowance.h"
#include "model/compare_request.h"

namespace opgauge {

/// As an implementation, the operator's own reference.
inline constexpr const char* kReferenceLabel = "reference";

/// The reference under torch.compile. It takes seconds a case, and so runs only when it is named.
inline constexpr const char* kTorchCompile = "torch-compile";

/// The built-in back ends. The first that works is the default baseline.
const std::vector<std::string>& builtin_backends();
bool is_builtin(const std::string& what);
bool is_python_backend(const std::string& what);

/// Throws InputError for a name or file that is not there, and for a label used twice.
void validate_implementations(const CompareRequest& request);

struct Implementation {
  Contender contender;
  std::string library;                  ///< Its version and code path, if it tells.
  std::optional<std::string> compiler;  ///< If it was compiled here.
  std::optional<std::string> python;    ///< If it runs under one.
};

/// Compiles implementations if need be, and loads each once. Whatever keeps one from running
/// becomes its contender's fault. For any thread.
struct Loader {
  const CompareRequest& request;
  Placement placement;
  Python& python;
  FileSink on_files;
  Settings macros;                       ///< For a source.
  std::shared_ptr<Allowance> allowance;  ///< If set, every worker is held to it.

  /// `role` has what a Python worker must know besides `what`.
  Implementation load(const ImplementationRequest& wanted, Role role = {}) const;

 private:
  void load_plugin(const ImplementationRequest& wanted, Implementation& loaded) const;
  void load_python(const std::string& what, Role role, Implementation& loaded) const;
  Reply describe(std::unique_ptr<Worker> worker, bool builtin) const;
};

}  // namespace opgauge
