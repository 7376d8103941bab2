#pragma once

#include <array>
#include <cstdint>

#include "device/isa.h"
#include "kernels/cpu/patch_kernels.h"
#include "kernels/cpu/window_kernels.h"
#include "tensor/dtype.h"

// The inner loops, compiled once per instruction set. The code that plans and threads is compiled
// once and reaches them through a KernelSet. All strides are in elements. Whatever is packed,
// widened or summed has the type `sum_type_of` the tensors' type.

namespace opgauge::cpu {

/// c = addend + a · b for a few rows, tile by tile along the columns.
struct Strip {
  const void* a;
  int64_t lda;
  const void* b;  ///< Readable in whole tiles, even where `columns` ends inside one.
  int64_t ldb;
  int64_t b_tile_stride;
  int64_t b_lookahead;  ///< How far past each row of a tile to prefetch, unless b is packed.
  void* packed_b;       ///< Where a packing kernel leaves a copy of b, tile after tile.
  const void* addend;   ///< May be null; a stride of 0 makes it a bias.
  int64_t ld_addend;
  const void* row_bias;  ///< May be null; one value for each row.
  void* c;
  int64_t ldc;
  DType c_type;
  int64_t depth;
  int64_t columns;
};

/// sums[i][j] += few[i] · many[j], where both lie along the depth.
struct Dots {
  const void* few;
  int64_t ld_few;
  const void* many;
  int64_t ld_many;
  int64_t many_rows;
  int64_t depth;
  void* sums;
  int64_t ld_sums;
};

/// A matrix to be widened.
struct Block {
  const void* data;
  int64_t ld;
  int64_t rows;
  int64_t columns;
};

/// c = a + b over `rows` runs of `count` elements. The runs of c follow one another.
struct AddRuns {
  const void* a;
  const void* b;
  void* c;
  int64_t count;
  int64_t rows = 1;
  int64_t a_row_stride = 0;
  int64_t b_row_stride = 0;
  bool b_is_scalar = false;  ///< b has one value per run.
  bool bypass_cache = false;
};

inline constexpr int kMostTileRows = 8;
inline constexpr int kMostTileVectors = 4;
inline constexpr int kMostDotRows = 4;

/// How many elements ahead a b that is one stream is prefetched.
inline constexpr int64_t kPackedLookahead = 256;

/// Vectors in one step of an add.
inline constexpr std::array kAddBlocks{1, 4, 8};

using StripKernel = void (*)(const Strip&);

/// By vectors across, then rows, each less one.
using StripTable = std::array<std::array<StripKernel, kMostTileRows>, kMostTileVectors>;

using DotsKernel = void (*)(const Dots&);

/// The loops that read one data type. Those that no operator needs are null.
struct TypedKernels {
  int64_t lanes;  ///< Sums in a vector.

  StripTable
      packed_strips;  ///< For the types of sums. Null where a tile would not fit in registers.
  StripTable strips;  ///< These read b where it lies.
  StripTable packing_strips;                  ///< Only for the two tallest tiles of each width.
  std::array<DotsKernel, kMostDotRows> dots;  ///< By the rows of `few`, less one.

  void (*widen)(const Block& from, void* to, int64_t ld);
  void (*transpose)(const Block& from, void* to, int64_t ld);

  /// Cuts the block into panels `width` wide, each stored whole, row after row.
  void (*pack_panels)(const Block& from, void* to, int64_t width);

  void (*narrow)(const void* from, void* to, int64_t count);
  std::array<void (*)(const AddRuns&), kAddBlocks.size()> add;

  void (*gather_rows)(const RowPatches&);
  void (*gather_panels)(const PanelPatches&);
};

/// bfloat16 or int8 products by the CPU's own instructions. These take two neighbouring depths at
/// once, as 16-bit halves of one word, so a and b are packed as words that are really such pairs.
struct PairKernels {
  int64_t rows;  ///< The tile.
  int64_t columns;
  int64_t pair_step;  ///< The depth, in pairs, is padded with zeros to a multiple of this.
  int64_t speedup;    ///< Over float32 at best, for planning.

  /// Reads whole tiles of a and b, and writes only the rows and columns asked for.
  void (*multiply)(const Strip& strip, int64_t rows);

  /// Pairs up the block's rows, and cuts them into panels `width` wide and `pairs` long.
  void (*interleave)(const Block& from, void* to, int64_t width, int64_t pairs);

  /// Each thread calls these around its products.
  void (*begin)();
  void (*end)();

  void (*probe)(int64_t steps);
  int64_t flops_per_probe_step;
};

struct KernelSet {
  Isa isa;
  int registers;
  std::array<TypedKernels, kDTypes.size()> typed;
  WindowKernels float_windows;
  WindowKernels double_windows;

  /// For the roofline.
  void (*multiply_add_probe)(int64_t steps);
  int64_t flops_per_probe_step;
  void (*read_probe)(const void* data, int64_t bytes);

  const PairKernels* bfloat16_pairs = nullptr;
  const PairKernels* int8_pairs = nullptr;

  /// Null where the CPU has no instruction for pairs of that type.
  const PairKernels* pairs(DType dtype) const {
    if (dtype == DType::kInt8) return int8_pairs;
    return dtype == DType::kBFloat16 ? bfloat16_pairs : nullptr;
  }
  const WindowKernels& windows(DType sums) const {
    return sums == DType::kFloat64 ? double_windows : float_windows;
  }

  const TypedKernels& of(DType dtype) const { return typed[static_cast<size_t>(dtype)]; }

  /// convert_elements, by the vector loops where there are some.
  void convert(DType from_type, const void* from, DType to_type, void* to, int64_t count) const;
};

/// The caller has made sure that the CPU supports `isa`.
const KernelSet& kernels_for(Isa isa);

extern const KernelSet kPortableKernels;
extern const KernelSet kNeonKernels;
extern const KernelSet kAvx2Kernels;
extern const KernelSet kAvx512Kernels;
extern const PairKernels kAvx512PairKernels;
extern const PairKernels kAmxPairKernels;

}  // namespace opgauge::cpu
