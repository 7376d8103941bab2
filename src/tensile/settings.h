#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tensile/targets.h"

namespace opgauge::tensile {

using Warnings = std::vector<std::string>;

/// The keys of docs/tensile-settings.md. What is optional filters only when it is given.
struct Settings {
  enum class Clustering : uint8_t { kByTile, kOneEach, kAllTogether };

  // The platform.
  std::optional<Gpu> gpu;
  std::optional<int> compute_units;
  std::optional<int> chiplets;
  std::optional<double> memory_gib;
  const Target* target = nullptr;
  std::optional<bool> is_for_rocblas;

  // The problem.
  Type input = Type::kH;
  std::array<std::optional<Type>, 2> stored;
  std::optional<Type> dest;
  std::optional<Type> compute;
  std::array<char, 2> transposes{'N', 'N'};
  bool has_epilogues = false;

  // The sizes.
  std::vector<GemmSize> sizes;
  GemmSize single_size{128, 128, 1, 128};
  bool uses_grid = false;
  int grid_density = 4;
  MacroTile grid_tile{256, 256};
  std::vector<int64_t> grid_depths{256, 1024, 4096, 8192, 16384};
  std::optional<int64_t> widest_array_bytes;
  std::optional<int64_t> deepest_grid_k;

  // The candidates.
  bool stream_k = false;
  MacroTile least_tile{4, 4};
  MacroTile largest_tile{512, 512};
  std::optional<MacroTile> only_tile;
  std::optional<int> only_depth_u;
  std::vector<std::array<int, 2>> waves{{4, 1}, {2, 2}, {1, 4}, {1, 2}, {2, 1}, {1, 1}};
  std::map<Type, int64_t> largest_areas;
  std::map<Type, std::vector<Instruction>> instructions;
  std::optional<int64_t> most_lsu_bytes;
  int most_gsu = 128;
  int64_t least_k_per_split = 1;
  std::optional<double> least_tiles_per_cu;
  std::optional<double> least_share_of_small_tiles;
  std::optional<double> least_share_of_granularity;
  int candidates_per_size = 16;

  // The files.
  bool is_genetic = false;
  bool seeks_one_kernel = false;
  std::optional<bool> uses_heuristics;
  std::optional<int64_t> most_kernels;
  Clustering clustering = Clustering::kByTile;
  int64_t elements_to_validate = 0;
  std::string build_directory = "build_tmp";

  ProblemType problem_type() const;

  /// Only the genetic search can cope with them.
  bool has_wide_lists() const { return is_genetic && !uses_heuristics.value_or(false); }

  int64_t kernel_cap() const { return most_kernels.value_or(is_genetic ? INT64_MAX : 180'000); }
};

/// Throws InputError, naming the file and the line.
Settings read_settings(const std::string& path, Warnings& warnings);

}  // namespace opgauge::tensile
