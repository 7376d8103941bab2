#pragma once

#include <span>
#include <string>

#include "base/settings.h"
#include "model/workload.h"

namespace opgauge {

struct BuiltinSuite {
  std::string_view name;
  std::string_view summary;
  WorkItems (*make)(SettingsReader& options);
};

std::span<const BuiltinSuite> builtin_suites();

/// A built-in suite, as in "resnet50" or "resnet50,batch=8", or else a file. Throws InputError.
WorkItems load_suite(const std::string& what);

}  // namespace opgauge
