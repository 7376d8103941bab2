#pragma once

#include <string>
#include <vector>

#include "model/analysis.h"
#include "report/grid.h"

// The pieces that the reports of an analysis share.

namespace opgauge {

/// Words on lines of at most 100 columns, the first after `lead` and the others under its end.
std::string wrapped(std::string_view lead, std::string_view text, Style style, bool colour);

std::string headline(const Analysis& analysis);

/// With its count and up to `places` of its places. The file is named if `with_file`.
std::string caveat_text(const Caveat& caveat, size_t places, bool with_file);

const char* lead_of(const Caveat& caveat);
Style style_of(const Caveat& caveat);

/// The broken ones and warnings in colour, each wrapped.
std::string caveat_lines(const std::vector<Caveat>& caveats, size_t places, bool with_files,
                         bool colour);

std::string share_of(int64_t part, int64_t whole);

/// "4.43 ms (33%)", or nothing.
std::string gain_text(const Analysis& analysis, const Finding& finding);
std::string why_no_findings(const Analysis& analysis);

/// "on 4096x1024 moves 225 GB/s, where...".
std::string evidence_of(const Finding::Operator& one);

/// "RmsNormGrad on 4096x1024 moves 225 GB/s, where...".
std::string evidence_text(const Finding::Operator& one);

Grid breakdown_grid(const Analysis& analysis);
Grid devices_grid(const Analysis& analysis, size_t most);
Grid steps_grid(const Analysis& analysis, size_t most);
Grid gaps_grid(const Analysis& analysis, size_t most);
Grid operators_grid(const std::vector<OperatorTotal>& operators, const std::string& title,
                    size_t most);
Grid shapes_grid(const Analysis& analysis, size_t most);
Grid outcomes_grid(const Analysis& analysis);

/// Every table of the full report, with its title. Those without rows are left out.
std::vector<std::pair<std::string, Grid>> all_grids(const Analysis& analysis, size_t most);
inline constexpr size_t kMostPrintedRows = 25;

}  // namespace opgauge
