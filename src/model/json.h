#pragma once

#include <string>

#include "model/catalog.h"
#include "model/compare_result.h"

namespace opgauge {

/// The documents of docs/reports.md.
std::string to_json(const CompareResult& result);
std::string to_json(const Catalog& catalog);

}  // namespace opgauge
