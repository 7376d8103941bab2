#include "app/list.h"

#include "app/implementations.h"
#include "app/suites.h"
#include "base/affinity.h"
#include "ops/operators.h"

namespace opgauge {

Catalog list_catalog() {
  Catalog catalog;
  for (const Operator& op : operators()) {
    catalog.operators.push_back({op.name, op.summary, op.shape_syntax, op.dtype_names()});
  }
  for (const BuiltinSuite& suite : builtin_suites()) {
    catalog.suites.push_back({std::string(suite.name), std::string(suite.summary)});
  }
  for (const std::string& name : builtin_backends()) {
    const Implementation loaded =
        load_implementation({name, name}, {}, {.cpus = allowed_cpus()}, TimingOptions{}.timeout);
    const auto& fault = loaded.contender.fault;
    catalog.backends.push_back({name, !fault, fault ? fault->what() : loaded.library});
  }
  return catalog;
}

}  // namespace opgauge
