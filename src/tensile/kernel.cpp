#include "tensile/kernel.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"

namespace opgauge::tensile {
namespace {

constexpr int kWidestAccessBytes = 16;
constexpr int kRegisterBytes = 4;

/// The largest power of two, up to `most`, that divides `count`.
int widest_dividing(int count, int most) { return std::max(1, std::min(count & -count, most)); }

class KernelModel {
 public:
  KernelModel(const Kernel& kernel, const ProblemType& type, const Platform& platform)
      : kernel_(kernel),
        type_(type),
        platform_(platform),
        instruction_(kernel.mi.instruction),
        sides_{kernel.mi.tile().m, kernel.mi.tile().n},
        bytes_(bytes_of(type.input)),
        inputs_per_thread_(instruction_.m * instruction_.k * instruction_.blocks / kWaveThreads),
        steps_(kernel.steps()) {}

  Footprint footprint() {
    result_.fault = shape_fault();
    if (result_.fault != Fault::kNone) return result_;
    choose_widths();
    result_.lds_bytes = lds_bytes();
    result_.registers = registers();
    result_.fault = layout_fault();
    return result_;
  }

 private:
  Fault shape_fault() const {
    const int threads = kernel_.threads();
    if (std::ranges::max(kernel_.mi.wave_tile) > kLongestWaveTile || threads > 1024) {
      return Fault::kInstruction;
    }
    // TensileLite has turned the 4 x 4 instruction for doubles off.
    if (instruction_.m == 4 && instruction_.blocks == 4) return Fault::kInstruction;
    if (kernel_.stream_k && !platform_.has_later_kernels() && kernel_.mi.wave_count() != 4) {
      return Fault::kStreamK;
    }
    if (steps_ < 1 || kernel_.depth_u % (kernel_.lsu * instruction_.k) != 0) {
      return Fault::kDepthTooSmall;
    }
    for (const int side : sides_) {
      if (side * kernel_.depth_u % threads != 0) return Fault::kLoadSplit;
    }
    const bool can_sum = bytes_of(type_.compute) == 4 && threads % sides_[0] == 0 &&
                         sides_[0] * sides_[1] % threads == 0;
    return kernel_.lsu > 1 && !can_sum ? Fault::kLocalSplit : Fault::kNone;
  }

  /// rocBLAS's Tensile chooses widths that it then refuses, so its files spell all of them out.
  bool is_rocblas() const { return platform_.target->is_rocblas; }

  void choose_widths() {
    const int widest = kWidestAccessBytes / bytes_;
    for (const int side : {0, 1}) {
      const int most = is_rocblas() ? (side == 0 ? std::min(widest, 2) : 1) : widest;
      result_.operands[side].vector_width =
          kernel_.narrows_vectors ? 1 : widest_dividing(kernel_.mi.wave_tile[side], most);
    }
    if (is_rocblas()) return lay_out(inputs_per_thread_);
    const bool reads_wide = type_.is_k_major(0) || type_.is_k_major(1);
    int width = reads_wide ? widest : inputs_per_thread_;
    if (kernel_.narrows_local_reads) width = std::min(width, inputs_per_thread_);
    const int reads_joined = width / inputs_per_thread_;
    if (reads_joined > 1 && kernel_.depth_u / instruction_.k <= reads_joined) width /= 2;
    lay_out(width);
    if (width > inputs_per_thread_ && buffer_bytes() > platform_.architecture().lds_bytes) {
      lay_out(width / 2);
    }
  }

  void lay_out(int local_read_width) {
    result_.local_read_width = local_read_width;
    for (const int side : {0, 1}) {
      OperandLayout& operand = result_.operands[side];
      operand.load_width = load_width(side);
      if (kernel_.is_padded) pad(side, operand);
    }
  }

  int elements_per_thread(int side) const {
    return sides_[side] * kernel_.depth_u / kernel_.threads();
  }

  int load_width(int side) const {
    int most = kWidestAccessBytes / bytes_of(type_.stored[side]);
    if (type_.is_k_major(side)) {
      if (!is_rocblas()) most = std::min(most, result_.local_read_width);
    } else if (side == 1 && instruction_.m > 4) {
      // At the edge of B, a load is shifted by no more than one thread's results.
      most = std::min(most, (bytes_of(type_.compute) > 4 ? 1 : 4) * kWaveThreads / instruction_.m);
    } else if (kernel_.narrows_vectors) {
      most = std::min(most, instruction_.m);
    }
    return widest_dividing(elements_per_thread(side), most);
  }

  /// Padding spreads the reads of a wave over the banks of LDS.
  void pad(int side, OperandLayout& operand) const {
    constexpr int kBankBytes = 128;
    const int width = result_.local_read_width;
    const bool is_16x16 = instruction_.m == 16 && instruction_.blocks == 1;
    if (type_.is_k_major(side)) {
      const int read_registers = width * bytes_ / kRegisterBytes;
      const bool is_doubled = is_16x16 && (read_registers == 1 || read_registers == 4);
      operand.pad = std::max(operand.load_width, is_doubled ? 2 * width : width);
      operand.pad_interval_bytes =
          static_cast<int>(round_up(kernel_.depth_u * bytes_ * operand.vector_width, kBankBytes));
    } else if (is_16x16 && !is_rocblas()) {
      operand.pad_interval_bytes = sides_[side] * bytes_ * width;
      operand.pad =
          (16 * operand.vector_width * bytes_ + operand.pad_interval_bytes) % kBankBytes / bytes_;
    }
  }

  int operand_bytes(int side) const {
    const OperandLayout& operand = result_.operands[side];
    const int64_t bytes = int64_t{sides_[side]} * kernel_.depth_u * bytes_;
    if (operand.pad_interval_bytes == 0) return static_cast<int>(bytes);
    return static_cast<int>(bytes + bytes * operand.pad * bytes_ / operand.pad_interval_bytes);
  }

  int aligned(int bytes) const { return static_cast<int>(round_up(bytes, 256 / bytes_)); }
  int buffer_bytes() const { return aligned(operand_bytes(0)) + aligned(operand_bytes(1)); }

  /// Two buffers are swapped by flipping one bit of an address.
  int flipped_offset() const {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(buffer_bytes())));
  }

  bool packs_buffers() const {
    return !kernel_.one_lds_buffer && platform_.has_later_kernels() &&
           flipped_offset() + buffer_bytes() > platform_.architecture().lds_bytes;
  }

  int lds_bytes() const {
    const int limit = platform_.architecture().lds_bytes;
    int bytes = buffer_bytes();
    if (!kernel_.one_lds_buffer) {
      const int second = packs_buffers() ? bytes : flipped_offset();

      bytes = second + aligned(operand_bytes(0)) + operand_bytes(1);
    }
    if (kernel_.lsu == 1) return bytes;
    const int sums = kernel_.lsu * sides_[0] * sides_[1] * bytes_of(type_.compute);
    return std::max(bytes, is_rocblas() ? sums : std::min(sums, limit));
  }

  int accumulators() const {
    return sides_[0] * sides_[1] * bytes_of(type_.compute) / kRegisterBytes /
           (kWaveThreads * kernel_.mi.wave_count());
  }

  int loads(int side) const {
    return elements_per_thread(side) / result_.operands[side].load_width;
  }

  /// Those that hold an operand on its way from LDS to the instruction.
  int operand_registers(int side) const {
    const bool holds_all = !is_rocblas() && (kernel_.clusters_local_reads || steps_ == 1);
    const int buffers = holds_all ? steps_ : 2;
    const int wave_tile = kernel_.mi.wave_tile[side];
    const int per_step = wave_tile * inputs_per_thread_ * bytes_ / kRegisterBytes;
    if (bytes_ >= kRegisterBytes || type_.is_k_major(side)) return per_step * buffers;
    // Narrow elements that lie along the tile are read apart, and then packed.
    const int width = result_.operands[side].vector_width;
    if (width == 1 || is_rocblas()) return per_step * buffers * kRegisterBytes / bytes_;
    const int per_read = static_cast<int>(ceil_div(width * bytes_, kRegisterBytes));
    return per_step + per_read * wave_tile / width * buffers * inputs_per_thread_;
  }

  /// Those that hold it on its way from memory to LDS.
  int load_registers(int side) const {
    const int bytes =
        result_.operands[side].load_width * std::max(bytes_, bytes_of(type_.stored[side]));
    return loads(side) * std::max(1, bytes / kRegisterBytes) * (bytes == 1 ? 2 : 1);
  }

  /// One for each load, unless scalar registers can hold them.
  int offset_registers() const {
    constexpr int kMostScalarOffsets = 35;
    const auto stays_inside = [&](int side) {
      return type_.is_k_major(side) || result_.operands[side].load_width == 1;
    };
    const int count = loads(0) + loads(1);
    const bool are_scalar =
        !kernel_.stream_k && count <= kMostScalarOffsets && stays_inside(0) && stays_inside(1);
    if (are_scalar) return 2;
    // Working them out takes as many again, unless the operands' registers can be borrowed.
    constexpr int kScratch = 8;
    const bool borrows = count + kScratch <= operand_registers(0) + operand_registers(1);
    return borrows ? count : 2 * count + kScratch;
  }

  /// LDS addresses, the thread's index, alignment and scratch.
  int other_registers() const {
    if (is_rocblas()) return is_complex(type_.input) ? 64 : 16;
    return 6 + (packs_buffers() ? 4 : 0) + (bytes_ == 1 ? 2 : 0);
  }

  int registers() const {
    const int results =
        kernel_.arch_vgpr ? accumulators() : std::max(0, accumulators() - kVectorRegisters);
    return results + operand_registers(0) + operand_registers(1) + load_registers(0) +
           load_registers(1) + offset_registers() + other_registers();
  }

  bool has_registers() const {
    // A SIMD's register file is shared by all of the workgroup's waves on it.
    const int waves_per_simd =
        static_cast<int>(ceil_div(kernel_.threads(), kWaveThreads * kSimdsPerCu));
    const int apart = kernel_.arch_vgpr ? 0 : std::min(accumulators(), kVectorRegisters);
    if (is_rocblas() && accumulators() > kVectorRegisters) return false;
    return result_.registers <= kVectorRegisters &&
           (result_.registers + apart) * waves_per_simd <= 2 * kVectorRegisters;
  }

  /// TensileLite emulates X on gfx950 in few kernels only.
  bool is_beyond_emulation() const {
    return type_.input == Type::kX && platform_.architecture().isa == Isa::kGfx950 &&
           (kernel_.depth_u != 16 || result_.operands[0].vector_width > 1 ||
            result_.operands[1].vector_width > 1);
  }

  Fault layout_fault() const {
    for (const int side : {0, 1}) {
      const OperandLayout& operand = result_.operands[side];
      if (is_rocblas() && operand.load_width * bytes_ < kRegisterBytes) return Fault::kLoadSplit;
      if (!type_.is_k_major(side)) {
        if (instruction_.m == 4 && operand.load_width > 4) return Fault::kLoadSplit;
      } else if (operand.pad_interval_bytes % (kernel_.depth_u * bytes_of(type_.stored[side]))) {
        return Fault::kPadding;
      }
    }
    if (is_beyond_emulation()) return Fault::kEmulation;
    if (result_.lds_bytes > platform_.architecture().lds_bytes) return Fault::kLds;
    const int reads_joined = result_.local_read_width / inputs_per_thread_;
    if (result_.local_read_width * bytes_ > kWidestAccessBytes) return Fault::kLocalRead;
    if (reads_joined > 1 && (!kernel_.clusters_local_reads || steps_ % reads_joined != 0)) {
      return Fault::kLocalRead;
    }
    return has_registers() ? Fault::kNone : Fault::kRegisters;
  }

  Kernel kernel_;
  const ProblemType& type_;
  const Platform& platform_;
  Instruction instruction_;
  std::array<int, 2> sides_;
  int bytes_;
  int inputs_per_thread_;
  int steps_;
  Footprint result_;
};

struct Adjustment {
  bool narrows_local_reads = false;
  bool unclusters = false;
  bool narrows_vectors = false;
  bool unpads = false;
};

/// The least harmful first.
constexpr std::array<Adjustment, 7> kAdjustments{{
    {.narrows_local_reads = true},
    {.narrows_local_reads = true, .unclusters = true},
    {.narrows_vectors = true},
    {.narrows_local_reads = true, .unclusters = true, .narrows_vectors = true},
    {.unpads = true},
    {.narrows_local_reads = true, .unpads = true},
    {.narrows_local_reads = true, .unclusters = true, .unpads = true},
}};

}  // namespace

std::string_view name_of(Fault fault) {
  constexpr std::array kNames{"",           "instruction", "stream_k",   "depth_too_small",
                              "load_split", "local_split", "local_read", "padding",
                              "emulation",  "lds",         "registers"};
  return kNames[static_cast<size_t>(fault)];
}

Footprint footprint_of(const Kernel& kernel, const ProblemType& type, const Platform& platform) {
  return KernelModel(kernel, type, platform).footprint();
}

FittedKernel fitted(const Kernel& kernel, const ProblemType& type, const Platform& platform) {
  const FittedKernel plain{kernel, footprint_of(kernel, type, platform)};
  if (plain.footprint.fault == Fault::kNone || plain.footprint.lds_bytes == 0) return plain;
  // A small wave tile has too few products to hide unclustered reads behind, and fails to build.
  const bool can_uncluster = kernel.mi.wave_tile[0] * kernel.mi.wave_tile[1] >= 16;
  for (const Adjustment& adjustment : kAdjustments) {
    if (adjustment.unclusters && !can_uncluster) continue;
    Kernel adjusted = kernel;
    adjusted.narrows_local_reads = adjustment.narrows_local_reads;
    adjusted.clusters_local_reads = !adjustment.unclusters;
    adjusted.narrows_vectors = adjustment.narrows_vectors;
    adjusted.is_padded = !adjustment.unpads;
    const Footprint footprint = footprint_of(adjusted, type, platform);
    if (footprint.fault == Fault::kNone) return {adjusted, footprint};
  }
  return plain;
}

}  // namespace opgauge::tensile
