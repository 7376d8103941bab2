// The index arithmetic that the kernels share with the host, against plain enumeration.

#include <gtest/gtest.h>

#include <set>
#include <tuple>

#include "base/random.h"
#include "kernels/cuda/device/tile_layout.h"
#include "kernels/cuda/device/tile_schedule.h"
#include "kernels/cuda/device/window_bounds.h"
#include "ops/windows.h"

namespace opgauge::cuda {
namespace {

void check_order(const TileOrder<int>& order) {
  int index = 0;
  for (int item = 0; item < 2; ++item) {
    for (int top = 0; top < order.rows; top += order.group) {
      const int height = std::min(order.group, order.rows - top);
      for (int i = 0; i < height * order.columns; ++i) {
        const auto tile = order.at(index++);
        ASSERT_EQ(std::tuple(tile.item, tile.row, tile.column),
                  std::tuple(item, top + i % height, i / height));
      }
    }
  }
}

TEST(TileOrder, GoesDownTheColumnsOfEachBand) {
  for (int rows = 1; rows <= 12; ++rows) {
    for (int group = 1; group <= rows; ++group) {
      for (const int columns : {1, 2, 7}) check_order({rows, columns, group});
    }
  }
}

/// Empty if the sharers' runs are even, know their owners, and have a slot for each of their tiles.
std::string fault_of_sharers(const Partition<int>& p) {
  const int least = p.shared_tiles * p.steps / p.sharers;
  std::set<int> slots;
  bool crosses = false;
  for (int block = 0; block < p.sharers; ++block) {
    const int first = p.first_step(block);
    const int end = p.first_step(block + 1);
    if (end - first != least && end - first != least + 1) return "uneven";
    if (p.owner(first) != block || p.owner(end - 1) != block) return "a wrong owner";
    for (int tile = first / p.steps; tile * p.steps < end; ++tile) {
      const int slot = Partition<int>::slot(block, tile);
      if (slot >= p.slots() || !slots.insert(slot).second) return "no slot of its own";
    }
    crosses = crosses || first / p.steps != (end - 1) / p.steps;
  }
  return crosses && !p.crosses_tiles() ? "a block leaves its tile unannounced" : "";
}

void check_partition(const Partition<int>& p) {
  EXPECT_EQ(p.first_step(0), 0);
  for (int tile = p.shared_tiles; tile <= p.tiles; ++tile) {
    EXPECT_EQ(p.first_step(p.blocks() - (p.tiles - tile)), tile * p.steps);
  }
  if (p.sharers == 0) return;
  EXPECT_EQ(fault_of_sharers(p), "")
      << p.sharers << " share " << p.shared_tiles << " tiles of " << p.steps << " steps";
}

TEST(Partition, GivesEveryStepToOneBlock) {
  for (int steps = 1; steps <= 13; ++steps) {
    check_partition({5, steps, 0, 0});
    for (int shared = 1; shared <= 12; ++shared) {
      for (int sharers = 1; sharers <= shared * steps; ++sharers) {
        check_partition({shared + sharers % 3, steps, shared, sharers});
      }
    }
  }
}

TEST(Partition, IsSplitKWhenTheSharersAreAMultipleOfTheTiles) {
  const Partition<int> split{4, 10, 4, 12};
  EXPECT_FALSE(split.crosses_tiles());
  EXPECT_EQ(std::tuple(split.first_step(3), split.first_step(4), split.first_step(5)),
            std::tuple(10, 13, 16));
}

class Swizzled : public testing::TestWithParam<int> {
 protected:
  static constexpr int kRows = 32;
  const int row_bytes = GetParam();
  const Swizzle swizzle{row_bytes};
};

TEST_P(Swizzled, FillsItsTileAndSpreadsAColumnOverAllBanks) {
  std::set<int> offsets;
  for (int byte = 0; byte < row_bytes; byte += Swizzle::kChunk) {
    for (int top = 0; top < kRows; top += 8) {
      std::set<int> banks;
      for (int row = top; row < top + 8; ++row) {
        offsets.insert(swizzle.at(row, byte));
        banks.insert(swizzle.at(row, byte) % Swizzle::kAllBanks);
      }
      EXPECT_EQ(banks.size(), 8);
    }
  }
  EXPECT_EQ(offsets.size(), kRows * row_bytes / Swizzle::kChunk);
  EXPECT_EQ(*offsets.rbegin(), kRows * row_bytes - Swizzle::kChunk);
}

TEST_P(Swizzled, MovesByStepsThatCarryNoBit) {
  Random random(row_bytes);
  for (int i = 0; i < 2000; ++i) {
    const int row = random.below(kRows);
    const int byte = random.below(row_bytes);
    const int rows = random.below(kRows) & ~row;
    const int bytes = random.below(row_bytes) & ~byte;
    ASSERT_EQ(swizzle.moved(swizzle.at(row, byte), rows, bytes),
              swizzle.at(row + rows, byte + bytes));
  }
}

INSTANTIATE_TEST_SUITE_P(RowBytes, Swizzled, testing::Values(16, 32, 64, 128, 256, 1024));

void check_window(const WindowBounds& bounds, const WindowAxis& axis, int o) {
  for (int tap = 0; tap < bounds.window; ++tap) {
    const int64_t place = axis.start(o) + tap * axis.dilation;
    ASSERT_EQ(bounds.holds(o, tap * bounds.dilation), place >= 0 && place < axis.size);
  }
  const Range taps = axis.taps(o);
  if (taps.size() == 0) return;  // No valid shape has such a window.
  ASSERT_EQ(bounds.first_place(o), axis.start(o) + taps.begin * axis.dilation);
  ASSERT_EQ(bounds.counted_taps(o, false), taps.size());
  ASSERT_EQ(bounds.counted_taps(o, true), axis.padded_taps(o));
}

TEST(WindowBounds, AgreeWithTheReferences) {
  Random random(1);
  const auto between = [&](int least, int most) -> int { return random.between(least, most); };
  for (int i = 0; i < 5000; ++i) {
    WindowBounds b{between(1, 20), between(1, 5), between(1, 4),
                   between(1, 3),  between(0, 3), between(0, 3)};
    const int ceiling = between(0, 1) * (b.stride - 1);
    b.out = std::max(b.size + b.pad_left + b.pad_right - b.span() + ceiling, 0) / b.stride + 1;
    const WindowAxis axis{b.size, b.window, b.stride, b.dilation, b.pad_left, b.pad_right, b.out};
    for (int o = 0; o < b.out; ++o) ASSERT_NO_FATAL_FAILURE(check_window(b, axis, o)) << i;
  }
}

}  // namespace
}  // namespace opgauge::cuda
