#include "tensile/targets.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace opgauge::tensile {
namespace {

constexpr std::string_view kTensileLiteParameters =
    " 1LDSBuffer ClusterLocalRead DepthU GlobalReadVectorWidthA GlobalReadVectorWidthB GlobalSplitU"
    " GlobalSplitUAlgorithm KernelLanguage LdsBlockSizePerPadA LdsBlockSizePerPadB LdsPadA LdsPadB"
    " LocalReadVectorWidth MIArchVgpr MatrixInstruction NonTemporalA NonTemporalB NonTemporalD"
    " NumElementsPerBatchStore PrefetchGlobalRead PrefetchLocalRead RotatingBufferSize"
    " ScheduleIterAlg SourceSwap StaggerU StaggerUStride StorePriorityOpt StoreSyncOpt StreamK"
    " StreamKXCCMapping TransposeLDS UseSgprForGRO VectorWidthA VectorWidthB WorkGroup"
    " WorkGroupMapping WorkGroupMappingXCC ";

constexpr std::string_view kTensileParameters =
    " 1LDSBuffer ClusterLocalRead DepthU EdgeType GlobalReadVectorWidthA=GlobalLoadVectorWidthA"
    " GlobalReadVectorWidthB=GlobalLoadVectorWidthB GlobalSplitU GlobalSplitUAlgorithm"
    " KernelLanguage LdsBlockSizePerPadA LdsBlockSizePerPadB LdsPadA LdsPadB LocalReadVectorWidth"
    " MIArchVgpr MatrixInstruction MaxWorkspaceSize MinKForGSU NonTemporalA NonTemporalB"
    " NonTemporalD NumElementsPerBatchStore PrefetchGlobalRead PrefetchLocalRead ScheduleIterAlg"
    " SourceSwap StaggerU StaggerUStride StorePriorityOpt StoreSyncOpt StreamK StreamKXCCMapping"
    " TransposeLDS UseSgprForGRO VectorWidthA=VectorWidth VectorWidthB WorkGroup WorkGroupMapping ";

constexpr std::string_view kTensileLiteTypes =
    " S/S/S X/S/S D/D/D C/C/C Z/Z/Z H/H/S H/S/S H/F8/S B/B/S B/S/S B/H/S I8/I/I I8/I8/I I8/I/S"
    " I8/I8/S I8/H/S I8/B/S 8/S/S 8/H/S 8/B/S 8/F8/S 8/B8/S ";

constexpr std::string_view kTensileTypes =
    " S/S/S X/S/S D/D/D C/C/C Z/Z/Z H/H/S H/S/S B/B/S B/S/S I8/I/I 8/S/S 8/H/S F8/F8/S B8/B8/S"
    " F8B8/B8/S B8F8/B8/S ";

constexpr std::string_view kLaterStreamKTypes = " S X H B I8 I 8 ";

constexpr std::array<Target, 4> kTargets{{
    {.name = "hipblaslt-0.12",
     .newest_isa = Isa::kGfx942,
     .parameters = kTensileLiteParameters,
     .types = kTensileLiteTypes,
     .stream_k_types = " S X H B ",
     .stream_k_takes_bias = false},
    {.name = "tensilelite-2025",
     .newest_isa = Isa::kGfx950,
     .parameters = kTensileLiteParameters,
     .types = kTensileLiteTypes,
     .stream_k_types = kLaterStreamKTypes,
     .marks_fnuz = true,
     .later_kernels_from = Isa::kGfx90a},
    // No such version could be run, so it gets only kernels that both earlier ones accept.
    {.name = "tensilelite-ductile",
     .newest_isa = Isa::kGfx950,
     .parameters = kTensileLiteParameters,
     .types = kTensileLiteTypes,
     .stream_k_types = kLaterStreamKTypes,
     .has_ductile = true,
     .marks_fnuz = true,
     .later_kernels_from = Isa::kGfx950},
    {.name = "tensile-4.44",
     .newest_isa = Isa::kGfx942,
     .parameters = kTensileParameters,
     .types = kTensileTypes,
     .stream_k_types = " S X D H B ",
     .is_rocblas = true},
}};

/// Whether the list has the type, followed by `rest`.
bool lists(std::string_view list, Type type, std::string_view rest = "") {
  const auto has = [&](std::string_view name) {
    return list.find(fmt::format(" {}{} ", name, rest)) != std::string_view::npos;
  };
  return has(name_of(type)) || (is_float8(type) && has("8"));
}

/// Loading can narrow S to 16 bits, and turn F8 to H or back.
bool is_convertible(Type stored, Type input) {
  using enum Type;
  return (stored == kS && (input == kH || input == kB)) || (stored == kF8 && input == kH) ||
         (stored == kH && input == kF8);
}

}  // namespace

std::optional<std::string_view> Target::spelling_of(std::string_view parameter) const {
  for (size_t at = 0; (at = parameters.find(parameter, at + 1)) != std::string_view::npos;) {
    const size_t end = at + parameter.size();
    if (parameters[at - 1] != ' ') continue;
    if (parameters[end] == ' ') return parameters.substr(at, parameter.size());
    if (parameters[end] == '=') {
      return parameters.substr(end + 1, parameters.find(' ', end) - end - 1);
    }
  }
  return std::nullopt;
}

std::string Target::spelling_of(Type type, const Architecture& architecture) const {
  const bool is_marked = marks_fnuz && architecture.has_fnuz_float8 && is_float8(type);
  return fmt::format("{}{}", name_of(type), is_marked ? "N" : "");
}

bool Target::has_stream_k_for(const ProblemType& type) const {
  if (type.epilogue.bias && !stream_k_takes_bias) return false;
  return std::ranges::all_of(std::array{type.input, type.stored[0], type.stored[1], type.dest},
                             [&](Type one) { return lists(stream_k_types, one); });
}

std::string Target::objection_to(const ProblemType& type, const Architecture& architecture) const {
  if (instructions_for(architecture.isa, type.input).empty()) {
    return fmt::format("{} has no matrix instruction for {}", architecture.name,
                       name_of(type.input));
  }
  if (!lists(types, type.input, fmt::format("/{}/{}", name_of(type.dest), name_of(type.compute)))) {
    return fmt::format("{} has no GEMM with DataType {}, DestDataType {} and ComputeDataType {}",
                       name, name_of(type.input), name_of(type.dest), name_of(type.compute));
  }
  for (const int side : {0, 1}) {
    if (type.converts(side) && (is_rocblas || !is_convertible(type.stored[side], type.input))) {
      return fmt::format("{} cannot load {} as {}", name, name_of(type.stored[side]),
                         name_of(type.input));
    }
  }
  if (is_rocblas && type.epilogue != Epilogue()) return fmt::format("{} has no epilogues", name);
  const std::string& activation = type.epilogue.activation;
  if (!activation.empty() && activations.find(" " + activation + " ") == std::string_view::npos) {
    return fmt::format("{} has no activation {}", name, activation);
  }
  if (type.epilogue.bias && type.compute == Type::kI) {
    return fmt::format("{} has no bias with ComputeDataType I", name);
  }
  return "";
}

std::span<const Target> targets() { return kTargets; }

const Target& target_named(std::string_view name) {
  return kTargets[position_of("target", name, names_of(kTargets))];
}

}  // namespace opgauge::tensile
