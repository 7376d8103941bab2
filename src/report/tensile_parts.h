#pragma once

#include <string>
#include <vector>

#include "model/tensile.h"
#include "report/section.h"

// What the reports of `opgauge tensile` are made of.

namespace opgauge {

std::vector<Section> sections_of(const TuningPlan& plan);
std::vector<Section> sections_of(const TuningResults& results);
std::vector<Section> sections_of(const KernelVerdicts& verdicts);

std::vector<Section> sections_in(const TensileResult& result);
std::vector<std::string> warnings_in(const TensileResult& result);

Grid spreadsheet_of(const TuningPlan& plan);
Grid spreadsheet_of(const TuningResults& results);
Grid spreadsheet_of(const KernelVerdicts& verdicts);

/// "[864, 448, 1, 928]", "64x32" and "[16,16,16,1, 1, 2,1, 2,2]".
std::string label_of(const GemmSize& size);
std::string label_of(MacroTile tile);
std::string label_of(const MatrixInstruction& mi);

/// "GSU 4, LSU 2", "Stream-K" or nothing.
std::string splits_of(const KernelOutline& kernel);

/// For a spreadsheet: columns of numbers, from their titles between spaces.
void add_number_columns(Grid& grid, std::string_view titles);
inline constexpr std::string_view kSizeTitles = "m n batch k";
inline constexpr std::string_view kKernelTitles =
    "mt0 mt1 mi_m mi_n mi_k mi_b mi_block_m wave_tile_m wave_tile_n waves_m waves_n depth_u gsu "
    "lsu "
    "stream_k";
void add_cells(std::vector<Grid::Cell>& row, const GemmSize& size);
void add_cells(std::vector<Grid::Cell>& row, MacroTile tile,
               const std::optional<KernelOutline>& kernel);

}  // namespace opgauge
