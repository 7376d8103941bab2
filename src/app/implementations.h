#pragma once

#include <string>
#include <vector>

#include "measure/worker.h"
#include "measure/worker_process.h"
#include "model/compare_request.h"

namespace opgauge {

/// The built-in back ends, peers first: the first that works is the default baseline.
const std::vector<std::string>& builtin_backends();

/// Throws InputError for a name or file that is not there, and for a label used twice.
void validate_implementations(const std::vector<ImplementationRequest>& requests);

struct Implementation {
  Contender contender;
  std::string library;                  ///< Its version and code path, if it tells.
  std::optional<std::string> compiler;  ///< If it was compiled here.
};

/// Compiles it if need be and loads it once. Whatever keeps it from running becomes the
/// contender's fault. `launch` gives the workers' threads and CPUs.
Implementation load_implementation(const ImplementationRequest& request,
                                   const std::vector<std::string>& compile_flags,
                                   WorkerLaunch launch, Seconds timeout);

}  // namespace opgauge
