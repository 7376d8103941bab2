#pragma once

#include <string>

#include "model/catalog.h"
#include "model/compare_result.h"
#include "model/diff.h"
#include "model/export_plan.h"

namespace opgauge {

std::string render_text(const CompareResult& result, bool colour);
std::string render_markdown(const CompareResult& result, bool colour);
std::string render_csv(const CompareResult& result, bool colour);
std::string render_comment(const CompareResult& result, bool colour);
std::string render_junit(const CompareResult& result, bool colour);
std::string render_ck_json(const CompareResult& result, bool colour);
std::string render_ck_csv(const CompareResult& result, bool colour);

/// Only the caveats, and the results that have no figures.
std::string render_left_out(const CompareResult& result);

std::string render_text(const Catalog& catalog, bool colour);
std::string render_markdown(const Catalog& catalog, bool colour);
std::string render_csv(const Catalog& catalog, bool colour);

std::string render_text(const Analysis& analysis, bool colour);
std::string render_markdown(const Analysis& analysis, bool colour);
std::string render_csv(const Analysis& analysis, bool colour);
std::string render_left_out(const Analysis& analysis);

std::string render_text(const Diff& diff, bool colour);
std::string render_markdown(const Diff& diff, bool colour);
std::string render_csv(const Diff& diff, bool colour);
std::string render_left_out(const Diff& diff);

std::string render_text(const ExportPlan& plan, bool colour);

std::string render_text(const RuleList& list, bool colour);
std::string render_markdown(const RuleList& list, bool colour);
std::string render_csv(const RuleList& list, bool colour);

}  // namespace opgauge
