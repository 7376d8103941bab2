#pragma once

#include <string>
#include <string_view>

#include "model/catalog.h"
#include "model/compare_result.h"
#include "model/created.h"

namespace opgauge {

/// The documents of docs/reports.md.
std::string to_json(const CompareResult& result);
std::string to_json(const Catalog& catalog);
std::string to_json(const Created& created);

/// The environment and the cases of a document that `to_json` wrote. Throws std::exception.
CompareResult cases_from_json(std::string_view document);

}  // namespace opgauge
