#pragma once

// Compiled for the device and for the host, so it includes nothing.

namespace opgauge::cuda {

/// The order of a product's tiles: column by column through bands of `group` rows, so that the
/// blocks that run together share their operands in the cache.
template <typename Index>
struct TileOrder {
  struct Tile {
    Index item;  ///< Of the batch.
    Index row;
    Index column;
  };

  Index rows;
  Index columns;
  Index group;  ///< At most `rows`.

  constexpr Tile at(Index index) const {
    const Index item = index / (rows * columns);
    const Index within = index % (rows * columns);
    const Index top = within / (group * columns) * group;
    const Index along = within % (group * columns);
    const Index rest = rows % group;
    // Two divisions by constants cost less than one by a variable.
    if (rest != 0 && top == rows - rest) return {item, top + along % rest, along / rest};
    return {item, top + along % group, along / group};
  }
};

/// Which block does what. Each tile takes `steps` along K, and all steps are numbered tile by tile.
/// The first `sharers` blocks take even runs of the steps of the first `shared_tiles`; each later
/// block has one tile. That is Stream-K, and split-K if the sharers are a multiple of those tiles.
template <typename Index>
struct Partition {
  Index tiles;
  Index steps;
  Index shared_tiles;
  Index sharers;  ///< At most as many as the shared steps.

  constexpr Index blocks() const { return sharers + tiles - shared_tiles; }

  /// A block's steps end where those of the next begin.
  constexpr Index first_step(Index block) const {
    if (sharers == 0 || block >= sharers) return (block - sharers + shared_tiles) * steps;
    return block * (shared_tiles * steps) / sharers;
  }

  /// The block that takes a step of a shared tile.
  constexpr Index owner(Index step) const {
    return ((step + 1) * sharers - 1) / (shared_tiles * steps);
  }

  constexpr bool crosses_tiles() const { return sharers != 0 && sharers % shared_tiles != 0; }

  /// Where a sharer leaves its part of a tile's sums. Along the steps, block or tile always rises.
  static constexpr Index slot(Index block, Index tile) { return block + tile; }
  constexpr Index slots() const { return sharers == 0 ? 0 : sharers + shared_tiles - 1; }
};

}  // namespace opgauge::cuda
