#include "tensile/prior.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/arithmetic.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "tensile/embedded.h"
#include "tensile/nodes.h"

namespace opgauge::tensile {
namespace {

float log2_within(double value, float least, float most) {
  return std::clamp(static_cast<float>(std::log2(value)), least, most);
}

/// Beyond the 16 that every tile pads to. The root makes the first waste count most.
float padding_of(int64_t extent, int side) {
  const float ratio =
      static_cast<float>(round_up(extent, side)) / static_cast<float>(round_up(extent, 16));
  return ratio > 1 ? std::sqrt(std::log(ratio)) : 0;
}

float oddness_of(int side) {
  const int odd_part = side / (side & -side);
  return std::log(static_cast<float>(odd_part));
}

int side_named(const YamlNode& member) {
  const auto side = parse_integer(member.key);
  if (!side || *side < 1 || *side > 1 << 20) refuse_node(member, "expected a side of a tile");
  return static_cast<int>(*side);
}

Prior prior_of(const std::string& text) {
  const auto weight_of = [](const YamlNode& node) { return number_of(node, -1e3, 1e3); };
  const YamlNode root = parse_yaml(text);
  Prior prior;
  for (const YamlNode& term : members_of(member_of(root, "terms"))) {
    const auto* name = std::ranges::find(kTermNames, term.key);
    if (name == kTermNames.end()) {
      refuse_node(term, unknown_name("term", term.key, {kTermNames.begin(), kTermNames.end()}));
    }
    prior.term_weights[name - kTermNames.begin()] = weight_of(term);
  }
  for (const YamlNode& member : root.children) {
    if (member.key == "other_tiles") {
      prior.other_tile_weight = weight_of(member);
    } else if (member.key != "terms" && member.key != "tiles") {
      refuse_node(member, "expected terms, tiles or other_tiles");
    }
  }
  const YamlNode* tiles = find_member(root, "tiles");
  if (tiles == nullptr) return prior;
  for (const YamlNode& row : members_of(*tiles)) {
    for (const YamlNode& cell : members_of(row)) {
      prior.tile_weights[{side_named(row), side_named(cell)}] = weight_of(cell);
    }
  }
  return prior;
}

}  // namespace

TileTraits::TileTraits(MacroTile tile)
    : sides(tile),
      oddness{oddness_of(tile.m), oddness_of(tile.n)},
      length{std::log2(static_cast<float>(tile.m) / 128),
             std::log2(static_cast<float>(tile.n) / 128)} {}

TermReader::TermReader(const Catalog& catalog, const GemmSize& size)
    : size_(size),
      is_k_major_{catalog.type.is_k_major(0), catalog.type.is_k_major(1)},
      largeness_(
          (log2_within(static_cast<double>(size.m * size.n) * static_cast<double>(size.batch) /
                           catalog.platform.gpu.compute_units,
                       8, 17) -
           8) /
          9),
      depth_(log2_within(static_cast<double>(size.k) / 1024, -5, 4) / 4),
      bytes_(log2_within(bytes_of(catalog.type.input) / 2.0, -1, 1)) {}

Terms TermReader::terms_of(const TileTraits& tile, const Estimate& estimate, double fastest) const {
  const float slowdown = std::log(static_cast<float>(estimate.cycles / fastest));
  const auto [odd_m, odd_n] = tile.oddness;
  const auto [along_m, along_n] = tile.length;
  const float area = along_m + along_n;
  return {slowdown,
          std::sqrt(slowdown) * largeness_,
          padding_of(size_.m, tile.sides.m),
          padding_of(size_.n, tile.sides.n),
          std::log(static_cast<float>(std::ceil(estimate.tiles_per_cu) / estimate.tiles_per_cu)),
          estimate.splits > 1 ? 1.0F : 0.0F,
          odd_m,
          odd_n,
          (is_k_major_[0] ? 0 : odd_m) + (is_k_major_[1] ? 0 : odd_n),
          (odd_m + odd_n) * depth_,
          (odd_m + odd_n) * bytes_,
          area * depth_,
          area * largeness_,
          area * area / 4 * bytes_,
          is_k_major_[0] ? 0 : along_m - along_n};
}

double Prior::weight_of(MacroTile tile) const {
  const auto known = tile_weights.find(tile);
  return known == tile_weights.end() ? other_tile_weight : known->second;
}

double Prior::weight_of(const Terms& terms) const {
  return std::inner_product(terms.begin(), terms.end(), term_weights.begin(), 0.0);
}

Prior read_prior(const std::string& path) {
  if (path.empty()) return prior_of(std::string(kBuiltInPrior));
  const std::string text = read_document(path, 1 << 20);
  try {
    return prior_of(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace opgauge::tensile
