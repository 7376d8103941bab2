#include "tensile/hardware.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::tensile {
namespace {

using enum Isa;
using enum Type;

constexpr std::array<Architecture, 3> kArchitectures{{
    {kGfx90a, "gfx90a", 65536, 1.7, false, "aldebaran",
     "Device 0050, Device 0051, Device 0052, Device 0054, Device 0062, Device 7400, Device 740c"},
    {kGfx942, "gfx942", 65536, 2.1, true, "aquavanjaram", "Device 0049, Device 0050"},
    {kGfx950, "gfx950", 163840, 2.2, false, "gfx950", "Device 75a0"},
}};

struct Model {
  std::string_view name;
  Isa isa;
  int compute_units;
  int chiplets;
  int memory_gib;
};

/// An architecture's name comes first, and stands for its largest model.
constexpr std::array<Model, 16> kModels{{
    {"gfx90a", kGfx90a, 110, 1, 64},
    {"gfx942", kGfx942, 304, 8, 192},
    {"gfx950", kGfx950, 256, 8, 288},
    {"mi210", kGfx90a, 104, 1, 64},
    {"mi250", kGfx90a, 104, 1, 64},
    {"mi250x", kGfx90a, 110, 1, 64},
    {"mi300a", kGfx942, 228, 6, 128},
    {"mi300x", kGfx942, 304, 8, 192},
    {"mi300x-cpx", kGfx942, 38, 1, 24},
    {"mi308x", kGfx942, 80, 4, 192},
    {"mi308x-cpx", kGfx942, 20, 1, 48},
    {"mi325x", kGfx942, 304, 8, 256},
    {"mi350", kGfx950, 256, 8, 288},
    {"mi350x", kGfx950, 256, 8, 288},
    {"mi350x-cpx", kGfx950, 32, 1, 36},
    {"mi355x", kGfx950, 256, 8, 288},
}};

struct InstructionRow {
  Type family;
  Instruction instruction;
  std::array<int, 3> cycles;  ///< By Isa; 0 where it is missing.
};

// clang-format off
constexpr std::array<InstructionRow, 30> kInstructions{{
    {kH,  {16, 16, 16, 1},  {32, 16, 16}},
    {kH,  {32, 32, 8, 1},   {64, 32, 32}},
    {kH,  {16, 16, 32, 1},  {0, 0, 16}},
    {kH,  {32, 32, 16, 1},  {0, 0, 32}},
    {kH,  {4, 4, 4, 16},    {8, 8, 8}},
    {kH,  {16, 16, 4, 4},   {32, 32, 32}},
    {kH,  {32, 32, 4, 2},   {64, 64, 64}},
    {kS,  {16, 16, 4, 1},   {32, 32, 32}},
    {kS,  {32, 32, 2, 1},   {64, 64, 64}},
    {kS,  {4, 4, 1, 16},    {8, 8, 8}},
    {kS,  {16, 16, 1, 4},   {32, 32, 32}},
    {kS,  {32, 32, 1, 2},   {64, 64, 64}},
    {kD,  {16, 16, 4, 1},   {32, 32, 64}},
    {kD,  {4, 4, 4, 4},     {16, 16, 32}},
    {kX,  {16, 16, 8, 1},   {0, 16, 0}},
    {kX,  {32, 32, 4, 1},   {0, 32, 0}},
    // gfx950 has none for X: it takes three bfloat16 products in their place.
    {kX,  {16, 16, 16, 1},  {0, 0, 48}},
    {kI8, {16, 16, 16, 1},  {32, 0, 0}},
    {kI8, {32, 32, 8, 1},   {64, 0, 0}},
    {kI8, {16, 16, 32, 1},  {0, 16, 16}},
    {kI8, {32, 32, 16, 1},  {0, 32, 32}},
    {kI8, {16, 16, 64, 1},  {0, 0, 16}},
    {kI8, {32, 32, 32, 1},  {0, 0, 32}},
    {kI8, {4, 4, 4, 16},    {8, 8, 8}},
    {kI8, {16, 16, 4, 4},   {32, 32, 32}},
    {kI8, {32, 32, 4, 2},   {64, 64, 64}},
    {kF8, {16, 16, 32, 1},  {0, 16, 16}},
    {kF8, {32, 32, 16, 1},  {0, 32, 32}},
    {kF8, {16, 16, 128, 1}, {0, 0, 32}},
    {kF8, {32, 32, 64, 1},  {0, 0, 64}},
}};
// clang-format on

Type family_of(Type input) {
  if (is_float8(input)) return kF8;
  if (is_complex(input)) return input == kC ? kS : kD;
  return input == kB ? kH : input;
}

Gpu gpu_of(const Model& model) {
  return {&kArchitectures[static_cast<size_t>(model.isa)], model.compute_units, model.chiplets,
          model.memory_gib * 0x1p30};
}

}  // namespace

Gpu Gpu::with_compute_units(int count) const {
  if (count == compute_units) return *this;
  for (const Model& model : kModels) {
    if (model.isa == architecture->isa && model.compute_units == count) return gpu_of(model);
  }
  constexpr int kUsualChiplets = 4;
  return {architecture, count, std::min(chiplets, kUsualChiplets), memory_bytes};
}

std::optional<Gpu> find_gpu(std::string_view name) {
  // rocminfo appends features: "gfx942:sramecc+:xnack-".
  const std::string word = lowercase(trim(name.substr(0, name.find(':'))));
  const auto* model = std::ranges::find(kModels, word, &Model::name);
  if (model == kModels.end()) return std::nullopt;
  return gpu_of(*model);
}

Gpu gpu_named(std::string_view name) {
  if (const auto gpu = find_gpu(name)) return *gpu;
  throw InputError(unknown_name("architecture", name, names_of(kModels)));
}

std::optional<Gpu> gpu_in_file_name(std::string_view path) {
  const std::string name = lowercase(path.substr(path.rfind('/') + 1));
  const Model* named = nullptr;
  // A model comes after its architecture and after any shorter name, so the most exact one wins.
  for (const Model& model : kModels) {
    if (name.find(model.name) == std::string::npos) continue;
    if (named != nullptr && named->isa != model.isa) return std::nullopt;
    named = &model;
  }
  if (named == nullptr) return std::nullopt;
  return gpu_of(*named);
}

double TimedInstruction::multiply_adds_per_cu_cycle() const {
  const auto [m, n, k, blocks] = instruction;
  return static_cast<double>(m * n * k * blocks * kSimdsPerCu) / cycles;
}

std::vector<TimedInstruction> instructions_for(Isa isa, Type input) {
  const int products = is_complex(input) ? 4 : 1;
  std::vector<TimedInstruction> found;
  for (const InstructionRow& row : kInstructions) {
    const int cycles = row.cycles[static_cast<size_t>(isa)];
    if (row.family == family_of(input) && cycles > 0) {
      found.push_back({row.instruction, cycles * products});
    }
  }
  return found;
}

std::vector<TimedInstruction> usual_instructions_for(Isa isa, Type input) {
  std::vector<TimedInstruction> all = instructions_for(isa, input);
  double fastest = 0;
  for (const TimedInstruction& one : all) {
    fastest = std::max(fastest, one.multiply_adds_per_cu_cycle());
  }
  std::erase_if(all, [&](const TimedInstruction& one) {
    return one.instruction.blocks > 1 || one.multiply_adds_per_cu_cycle() < fastest;
  });
  return all;
}

}  // namespace opgauge::tensile
