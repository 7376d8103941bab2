#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "tensile/kernel.h"
#include "tensile/settings.h"

namespace opgauge::tensile {

/// A matrix instruction, with each of its kernels that TensileLite can build.
struct Shape {
  MatrixInstruction mi;
  double multiply_adds_per_cycle = 0;  ///< Of a whole CU.
  std::vector<int> lsus;
  std::vector<FittedKernel> kernels;
};

struct TileShapes {
  MacroTile tile;
  std::vector<Shape> shapes;  ///< The likeliest first.
};

/// All that the settings allow for one problem type, whatever the size.
struct Catalog {
  ProblemType type;
  Platform platform;
  bool stream_k = false;
  std::vector<TileShapes> tiles;
  int64_t shape_count = 0;
  int64_t kernel_count = 0;

  std::map<std::string_view, int64_t> removed_shapes;  ///< By cause.
  std::map<MacroTile, std::string_view> causes;        ///< Of the removals, for each tile.
};

/// Throws InputError if the platform or the settings leave no kernel.
Catalog catalog_of(const ProblemType& type, const Platform& platform, const Settings& settings,
                   Warnings& warnings);

}  // namespace opgauge::tensile
