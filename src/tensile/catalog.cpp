#include "tensile/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

namespace opgauge::tensile {
namespace {

/// The 8-bit floats share their instructions, so one of them can stand for the rest.
template <typename Value>
const Value* entry_for(const std::map<Type, Value>& table, Type input) {
  auto found = table.find(input);
  if (found == table.end() && input == Type::kB8F8) found = table.find(Type::kF8B8);
  if (found == table.end() && is_float8(input)) found = table.find(Type::kF8);
  return found == table.end() ? nullptr : &found->second;
}

std::string instruction_text(const Instruction& instruction) {
  return fmt::format("[{}]", fmt::join(instruction.numbers(), ", "));
}

std::vector<TimedInstruction> allowed_instructions(Type input, const Architecture& architecture,
                                                   const Settings& settings, Warnings& warnings) {
  std::vector<TimedInstruction> usual = usual_instructions_for(architecture.isa, input);
  const std::vector<Instruction>* listed = entry_for(settings.instructions, input);
  if (listed == nullptr) return usual;
  const std::vector<TimedInstruction> known = instructions_for(architecture.isa, input);
  std::vector<TimedInstruction> allowed;
  std::vector<std::string> dropped;
  for (const Instruction& instruction : *listed) {
    const auto found = std::ranges::find(known, instruction, &TimedInstruction::instruction);
    if (found == known.end()) {
      dropped.push_back(instruction_text(instruction));
    } else {
      allowed.push_back(*found);
    }
  }
  if (dropped.empty()) return allowed;
  std::string warning = fmt::format("ONLY_INCLUDE_MIs: dropped {}, which {} lacks for {}",
                                    join_with_and(dropped), architecture.name, name_of(input));
  // A list for another architecture often keeps only the slow 4 x 4, which nobody meant.
  if (std::ranges::all_of(allowed, [](const auto& one) { return one.instruction.blocks > 1; })) {
    std::vector<std::string> added;
    for (const TimedInstruction& one : usual) {
      added.push_back(instruction_text(one.instruction));
      allowed.push_back(one);
    }
    warning += fmt::format("; using its {} instead", join_with_and(added));
  }
  warnings.push_back(warning);
  return allowed;
}

/// Four waves keep every SIMD busy; then the fewer reads of LDS for each product, the better.
auto preference(const Shape& shape) {
  const MatrixInstruction& mi = shape.mi;
  const int waves = mi.wave_count();
  return std::tuple(-shape.multiply_adds_per_cycle, mi.instruction.blocks,
                    waves > kSimdsPerCu ? waves : kSimdsPerCu - waves, mi.instruction.m,
                    mi.wave_tile[0] + mi.wave_tile[1], -mi.waves[0], mi);
}

class CatalogBuilder {
 public:
  CatalogBuilder(Catalog& catalog, const Settings& settings)
      : catalog_(catalog),
        settings_(settings),
        largest_area_(entry_for(settings.largest_areas, catalog.type.input)) {}

  void add_all(const TimedInstruction& timed, int blocks_along_m) {
    for (const std::array<int, 2>& waves : settings_.waves) {
      for (int along_m = 1; along_m <= kLongestWaveTile; ++along_m) {
        for (int along_n = 1; along_n <= kLongestWaveTile; ++along_n) {
          add({.mi = {timed.instruction, blocks_along_m, {along_m, along_n}, waves},
               .multiply_adds_per_cycle = timed.multiply_adds_per_cu_cycle()});
        }
      }
    }
  }

  void finish() {
    for (auto& [tile, shapes] : tiles_) {
      std::ranges::sort(shapes, {}, preference);
      catalog_.tiles.push_back({tile, std::move(shapes)});
    }
  }

 private:
  void add(Shape shape) {
    const MacroTile tile = shape.mi.tile();
    std::string_view cause = bound_broken_by(shape.mi);
    if (cause.empty()) cause = add_kernels(shape);
    if (!cause.empty()) {
      ++catalog_.removed_shapes[cause];
      catalog_.causes.emplace(tile, cause);
      return;
    }
    ++catalog_.shape_count;
    catalog_.kernel_count += std::ssize(shape.kernels);
    tiles_[tile].push_back(std::move(shape));
  }

  std::string_view bound_broken_by(const MatrixInstruction& mi) const {
    const MacroTile tile = mi.tile();
    if (settings_.only_tile.value_or(tile) != tile) return "MT_DU";
    if (tile.m < settings_.least_tile.m) return "MIN_MT0";
    if (tile.n < settings_.least_tile.n) return "MIN_MT1";
    if (tile.m > settings_.largest_tile.m) return "MAX_MT0";
    if (tile.n > settings_.largest_tile.n) return "MAX_MT1";
    if (largest_area_ != nullptr && tile.area() > *largest_area_) return "LIST_OF_MT_MAX_SIZE";
    const int64_t register_bytes = int64_t{2} * kVectorRegisters * 4 * kWaveThreads;
    const bool overflows = sum_bytes(tile) >= register_bytes * mi.wave_count();
    return overflows ? name_of(Fault::kRegisters) : "";
  }

  int64_t sum_bytes(MacroTile tile) const { return tile.area() * bytes_of(catalog_.type.compute); }

  /// Gives the cause if there are none.
  std::string_view add_kernels(Shape& shape) const {
    Fault worst = add_depths(shape, 1);
    const int lsu = kSimdsPerCu / shape.mi.wave_count();
    const int64_t most =
        settings_.most_lsu_bytes.value_or(catalog_.platform.architecture().lds_bytes);
    if (lsu > 1 && worst >= Fault::kDepthTooSmall && sum_bytes(shape.mi.tile()) * lsu <= most) {
      worst = std::max(worst, add_depths(shape, lsu));
    }
    return shape.kernels.empty() ? name_of(worst) : "";
  }

  /// Gives the fault of the kernel that came nearest to being built.
  Fault add_depths(Shape& shape, int lsu) const {
    constexpr int kLongestRowBytes = 2048;  // The largest StaggerUStride.
    const int deepest = std::min(1024, kLongestRowBytes / bytes_of(catalog_.type.input));
    // rocBLAS's Tensile accepts one buffer, and then cannot schedule a third of such kernels.
    const bool has_one_buffer = !catalog_.platform.target->is_rocblas;
    const size_t before = shape.kernels.size();
    Fault worst = Fault::kDepthTooSmall;
    for (int depth = shape.mi.instruction.k * lsu; depth <= deepest; depth *= 2) {
      if (settings_.only_depth_u.value_or(depth) != depth) continue;
      Kernel kernel{.mi = shape.mi,
                    .depth_u = depth,
                    .lsu = lsu,
                    .stream_k = catalog_.stream_k,
                    .one_lds_buffer = has_one_buffer};
      const Fault fault = add_if_fit(shape, kernel);
      if (fault == Fault::kInstruction || fault == Fault::kStreamK) return fault;
      worst = std::max(worst, fault);
      if (fault >= Fault::kLds) break;
      if (fault != Fault::kNone) continue;
      kernel.arch_vgpr = true;
      add_if_fit(shape, kernel);
      kernel.one_lds_buffer = kernel.arch_vgpr = false;
      if (has_one_buffer) add_if_fit(shape, kernel);
    }
    if (shape.kernels.size() > before) shape.lsus.push_back(lsu);
    return worst;
  }

  Fault add_if_fit(Shape& shape, const Kernel& kernel) const {
    const FittedKernel result = fitted(kernel, catalog_.type, catalog_.platform);
    if (result.footprint.fault == Fault::kNone) shape.kernels.push_back(result);
    return result.footprint.fault;
  }

  Catalog& catalog_;
  const Settings& settings_;
  const int64_t* largest_area_;
  std::map<MacroTile, std::vector<Shape>> tiles_;
};

[[noreturn]] void refuse_empty(const Catalog& catalog) {
  std::vector<std::string> causes;
  causes.reserve(catalog.removed_shapes.size());
  for (const auto& [cause, count] : catalog.removed_shapes) {
    causes.push_back(fmt::format("{} removes {}", cause, count_text(count, "")));
  }
  throw InputError(fmt::format("no matrix instruction is left for {}: {}", catalog.type.name(),
                               join_with_and(causes)));
}

}  // namespace

Catalog catalog_of(const ProblemType& type, const Platform& platform, const Settings& settings,
                   Warnings& warnings) {
  const Target& target = *platform.target;
  if (const std::string why = target.objection_to(type, platform.architecture()); !why.empty()) {
    throw InputError(why);
  }
  Catalog catalog{type, platform, settings.stream_k && target.has_stream_k_for(type)};
  if (settings.stream_k && !catalog.stream_k) {
    warnings.push_back(fmt::format("StreamK: {} has none for {}; ordinary kernels are written",
                                   target.name, type.name()));
  }
  if (is_complex(type.input) && !target.is_rocblas) {
    warnings.emplace_back(
        "TensileLite accepts complex types, but its versions up to 2025 fail to build them; "
        "rocBLAS's Tensile does build them");
  }
  CatalogBuilder builder(catalog, settings);
  for (const TimedInstruction& timed :
       allowed_instructions(type.input, platform.architecture(), settings, warnings)) {
    builder.add_all(timed, 1);
    if (timed.instruction.blocks > 1) builder.add_all(timed, timed.instruction.blocks);
  }
  builder.finish();
  if (catalog.tiles.empty()) refuse_empty(catalog);
  return catalog;
}

}  // namespace opgauge::tensile
