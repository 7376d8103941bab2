#include "report/tensile.h"

#include <fmt/core.h>

#include "base/text.h"
#include "model/tensile_json.h"
#include "report/page/pages.h"
#include "report/tensile_parts.h"

namespace opgauge {
namespace {

std::string warning_lines(const TensileResult& result) {
  std::string text;
  for (const std::string& warning : warnings_in(result)) {
    text += "warning: " + styled(warning, Style::kPlain, false) + "\n";
  }
  return text;
}

std::string tensile_text(const TensileResult& result, bool colour) {
  return sections_text(sections_in(result), colour).erase(0, 1);
}

std::string tensile_markdown(const TensileResult& result, bool /*colour*/) {
  return sections_markdown(sections_in(result)).erase(0, 1);
}

std::string tensile_json(const TensileResult& result, bool /*colour*/) {
  return std::visit([](const auto& one) { return to_json(one); }, result);
}

std::string tensile_csv(const TensileResult& result, bool /*colour*/) {
  return std::visit([](const auto& one) { return spreadsheet_of(one).csv(); }, result);
}

}  // namespace

const std::vector<Format<TensileResult>>& tensile_formats() {
  static const std::vector<Format<TensileResult>> table{{"text", tensile_text, warning_lines},
                                                        {"table", tensile_markdown, warning_lines},
                                                        {"json", tensile_json, warning_lines},
                                                        {"csv", tensile_csv, warning_lines},
                                                        {kHtml, render_html<TensileResult>}};
  return table;
}

std::vector<Section> sections_in(const TensileResult& result) {
  return std::visit([](const auto& one) { return sections_of(one); }, result);
}

std::vector<std::string> warnings_in(const TensileResult& result) {
  if (const auto* plan = std::get_if<TuningPlan>(&result)) return plan->warnings;
  const auto* results = std::get_if<TuningResults>(&result);
  return results != nullptr ? results->warnings : std::vector<std::string>();
}

std::string label_of(const GemmSize& size) {
  return "[" + join(numerals_of(size.numbers()), ", ") + "]";
}

std::string label_of(MacroTile tile) { return fmt::format("{}x{}", tile.m, tile.n); }

std::string label_of(const MatrixInstruction& mi) {
  return fmt::format("[{}, {}, {},{}, {},{}]", join(numerals_of(mi.instruction.numbers()), ","),
                     mi.blocks_along_m, mi.wave_tile[0], mi.wave_tile[1], mi.waves[0], mi.waves[1]);
}

std::string splits_of(const KernelOutline& kernel) {
  std::vector<std::string> words;
  if (kernel.stream_k != 0) words.emplace_back("Stream-K");
  if (kernel.gsu > 1) words.push_back(fmt::format("GSU {}", kernel.gsu));
  if (kernel.lsu > 1) words.push_back(fmt::format("LSU {}", kernel.lsu));
  return join(words, ", ");
}

void add_number_columns(Grid& grid, std::string_view titles) {
  for (const std::string& title : split(titles, ' ')) grid.columns.push_back({title, true});
}

void add_cells(std::vector<Grid::Cell>& row, const GemmSize& size) {
  for (const int64_t number : size.numbers()) row.push_back({std::to_string(number)});
}

void add_cells(std::vector<Grid::Cell>& row, MacroTile tile,
               const std::optional<KernelOutline>& kernel) {
  const KernelOutline shown = kernel.value_or(KernelOutline());
  const auto add = [&](int number) { row.push_back({kernel ? std::to_string(number) : ""}); };
  for (const int side : {tile.m, tile.n}) row.push_back({std::to_string(side)});
  for (const int number : shown.mi.numbers()) add(number);
  for (const int number : {shown.depth_u, shown.gsu, shown.lsu, shown.stream_k}) add(number);
}

}  // namespace opgauge
