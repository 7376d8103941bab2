#include "report/formats.h"

#include <algorithm>

#include "model/analysis_json.h"
#include "model/json.h"
#include "report/analysis_parts.h"
#include "report/grid.h"
#include "report/page/pages.h"
#include "report/renderers.h"

namespace opgauge {

namespace {

template <typename Result>
std::string render_json(const Result& result, bool /*colour*/) {
  return to_json(result);
}

template <typename Result>
const std::vector<Format<Result>>& standard_formats() {
  static const std::vector<Format<Result>> table{
      {"text", render_text},
      {"table", render_markdown},
      {"json", render_json<Result>},
      {"csv", render_csv},
  };
  return table;
}

/// CSV has no room for caveats, so they go to standard error.
template <typename Result>
const std::vector<Format<Result>>& formats_with_caveats() {
  static const auto table = [] {
    std::vector<Format<Result>> formats = standard_formats<Result>();
    formats.back().left_out = render_left_out;
    formats.push_back({kHtml, render_html<Result>});
    return formats;
  }();
  return table;
}

std::string render_created(const Created& created, bool colour) {
  const bool files_differ = std::ranges::adjacent_find(created.caveats, std::not_equal_to(),
                                                       &Caveat::file) != created.caveats.end();
  std::string text = caveat_lines(created.caveats, 3, files_differ, colour);
  for (const std::string& file : created.files)
    text += "Wrote " + styled(file, Style::kPlain, false) + "\n";
  return text;
}

}  // namespace

const std::vector<Format<CompareResult>>& compare_formats() {
  static const auto table = [] {
    std::vector<Format<CompareResult>> formats = standard_formats<CompareResult>();
    formats.push_back({kHtml, render_html<CompareResult>});
    formats.push_back({"markdown", render_comment});
    formats.push_back({"junit", render_junit});
    formats.push_back({kJsonLines, [](const CompareResult& result, bool) {
                         return json_lines(result, 0) + closing_json_line(result);
                       }});
    formats.push_back({"ck-json", render_ck_json, render_left_out});
    formats.push_back({"ck-csv", render_ck_csv, render_left_out});
    return formats;
  }();
  return table;
}

const std::vector<Format<Catalog>>& catalog_formats() { return standard_formats<Catalog>(); }

const std::vector<Format<Analysis>>& analysis_formats() { return formats_with_caveats<Analysis>(); }
const std::vector<Format<Diff>>& diff_formats() { return formats_with_caveats<Diff>(); }
const std::vector<Format<RuleList>>& rule_list_formats() { return standard_formats<RuleList>(); }

const std::vector<Format<Exported>>& exported_formats() {
  static const std::vector<Format<Exported>> table{
      {"text",
       [](const Exported& result, bool colour) {
         const ExportPlan* plan = std::get_if<ExportPlan>(&result);
         return plan != nullptr ? render_text(*plan, colour)
                                : render_created(std::get<Created>(result), colour);
       }},
      {"json", [](const Exported& result, bool) {
         return std::visit([](const auto& one) { return to_json(one); }, result);
       }}};
  return table;
}

const std::vector<Format<Created>>& created_formats() {
  static const std::vector<Format<Created>> table{{"text", render_created},
                                                  {"json", render_json<Created>}};
  return table;
}

}  // namespace opgauge
