#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/text.h"
#include "model/catalog.h"
#include "model/compare_result.h"
#include "model/created.h"
#include "model/diff.h"
#include "model/export_plan.h"
#include "model/history.h"

namespace opgauge {

/// A renderer reads only the result. `colour` is for terminals; most formats ignore it.
template <typename Result>
struct Format {
  std::string_view name;
  std::string (*render)(const Result& result, bool colour);

  /// For a format with no room for messages and caveats: those, for standard error.
  std::string (*left_out)(const Result& result) = nullptr;
};

/// Throws InputError.
template <typename Result>
const Format<Result>& format_called(const std::vector<Format<Result>>& formats,
                                    const std::string& name) {
  return formats[position_of("format", name, names_of(formats))];
}

inline constexpr std::string_view kHtml = "html";

/// A format whose lines can go out as they are finished.
inline constexpr std::string_view kJsonLines = "jsonl";

using Exported = std::variant<Created, ExportPlan>;

const std::vector<Format<CompareResult>>& compare_formats();
const std::vector<Format<Catalog>>& catalog_formats();
const std::vector<Format<Created>>& created_formats();
const std::vector<Format<Exported>>& exported_formats();
const std::vector<Format<Analysis>>& analysis_formats();
const std::vector<Format<Diff>>& diff_formats();
const std::vector<Format<History>>& history_formats();
const std::vector<Format<RuleList>>& rule_list_formats();

}  // namespace opgauge
