#pragma once

#include <filesystem>

#include "base/log.h"
#include "model/compare_request.h"
#include "model/environment.h"
#include "ops/problem.h"

namespace opgauge {

/// Where the request's results, trials and winners are stored. Throws InputError.
std::filesystem::path store_folder(const CompareRequest& request);

/// What must be the same for a tuning to hold: the machine, the threads and the cache state.
std::string machine_key(const CompareRequest& request, const Environment& environment);

/// Changes with the native kernels' code, and so with the compiler that built them.
const std::string& native_build();

/// The native kernels' tuned parameters, by problem, for this machine and this build of them. If
/// the store fails, it says so in the log and has none.
class Winners {
 public:
  Winners(const CompareRequest& request, const Environment& environment, Log log);

  std::optional<Settings> find(const Signature& signature);

  /// False if it could not.
  bool keep(const Signature& signature, const Settings& parameters);

 private:
  std::string key_of(const Signature& signature) const;

  const CompareRequest& request_;
  std::string machine_;
  Log log_;
};

}  // namespace opgauge
