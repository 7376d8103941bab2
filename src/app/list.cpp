#include "app/list.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/discovery.h"
#include "app/gpu.h"
#include "app/implementations.h"
#include "app/suites.h"
#include "base/affinity.h"
#include "base/text.h"
#include "ops/operators.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace {

Catalog::Backend builtin_backend(const std::string& name, const Loader& loader) {
  if (!is_python_backend(name)) {
    CompareRequest request = loader.request;
    if (is_gpu_backend(name)) request.device.name = "cuda";
    const Implementation loaded =
        Loader{request, loader.placement, loader.python, loader.on_files}.load({name, name});
    const auto& fault = loaded.contender.fault;
    return {name, !fault, fault ? fault->what() : loaded.library};
  }
  try {
    // From its metadata: importing torch takes seconds.
    const std::string answer =
        loader.python.ask({}, as_line({{"library", name == kTorchCompile ? "torch" : name}}),
                          Seconds(60), loader.on_files);
    return {name, true, nlohmann::json::parse(answer)};
  } catch (const Fault& fault) {
    return {name, false, fault.what()};
  }
}

Catalog::Backend discovered_backend(const Discovery::Backend& backend,
                                    std::vector<Discovery::Function> functions) {
  std::erase_if(functions, [&](const auto& one) { return one.backend != backend.name; });
  const auto usable = std::ranges::count(functions, "", &Discovery::Function::obstacle);
  std::vector<std::string> details = backend.problems;
  if (usable > 0 || (functions.empty() && details.empty())) {
    details.insert(details.begin(), fmt::format("{} operator{} in {}", usable,
                                                usable == 1 ? "" : "s", backend.folder));
  } else if (!functions.empty()) {
    details.insert(details.begin(), functions.front().obstacle);
  }
  return {backend.name, usable > 0, join(details, "; ")};
}

}  // namespace

Catalog list_catalog(const CompareRequest& request) {
  Catalog catalog;
  for (const Operator& op : all_operators()) {
    catalog.operators.push_back({op.name, op.summary, op.shape_syntax, op.dtype_names()});
  }
  for (const BuiltinSuite& suite : builtin_suites()) {
    catalog.suites.push_back({std::string(suite.name), std::string(suite.summary)});
  }
  const Placement placement{.cpus = allowed_cpus()};
  Python python(request, placement);
  Discovery discovery(request.discovery, python);
  const Loader loader{request, placement, python, ignore_files};
  for (const std::string& name : builtin_backends()) {
    catalog.backends.push_back(builtin_backend(name, loader));
  }
  for (const Discovery::Function& one : discovery.functions()) {
    catalog.discovered.push_back({one.op, one.backend, one.target, one.obstacle});
  }
  for (const Discovery::Backend& backend : discovery.backends()) {
    catalog.backends.push_back(discovered_backend(backend, discovery.functions()));
  }
  return catalog;
}

}  // namespace opgauge
