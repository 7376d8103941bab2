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

/// The lines of `--format jsonl`: one for each case or candidate, from the `first` on, and one
/// for all the rest.
std::string json_lines(const CompareResult& result, size_t first);
std::string to_json_line(const Candidate& candidate);
std::string closing_json_line(const CompareResult& result);

}  // namespace opgauge
