#include "tensile/platform.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace opgauge::tensile {
namespace {

const Target& default_target(Isa isa, std::span<const Problem> problems, const Settings& settings) {
  const bool is_for_rocblas = settings.is_for_rocblas.value_or(false);
  const auto stream_k_count = [&](const Target& target) {
    return std::ranges::count_if(problems, [&](const Problem& problem) {
      return settings.stream_k && target.has_stream_k_for(problem.type);
    });
  };
  const auto merit = [&](const Target& target) {
    return std::tuple(target.is_rocblas == is_for_rocblas, target.newest_isa >= isa,
                      target.has_ductile && settings.is_genetic, stream_k_count(target));
  };
  return *std::ranges::max_element(targets(), {}, merit);
}

}  // namespace

Platform platform_for(const Gpu& gpu, std::span<const Problem> problems, Settings& settings,
                      Warnings& warnings) {
  const Architecture& architecture = *gpu.architecture;
  const Target& target = settings.target != nullptr
                             ? *settings.target
                             : default_target(architecture.isa, problems, settings);
  if (settings.is_for_rocblas.value_or(false) && !target.is_rocblas) {
    throw InputError(fmt::format("ROCBLAS is true, but the target {} is hipBLASLt's", target.name));
  }
  if (target.newest_isa < architecture.isa) {
    throw InputError(fmt::format("{}{} does not know {}; {} does",
                                 target.is_rocblas ? "ROCBLAS: " : "the target ", target.name,
                                 architecture.name, oldest_target_for(architecture).name));
  }
  if (settings.is_genetic && !target.has_ductile) {
    warnings.push_back(fmt::format(
        "GA: {} has no genetic search, so it tries all of the short lists", target.name));
    settings.is_genetic = false;
  }
  Platform platform{gpu.with_compute_units(settings.compute_units.value_or(gpu.compute_units)),
                    &target};
  platform.gpu.chiplets = settings.chiplets.value_or(platform.gpu.chiplets);
  if (settings.memory_gib) platform.gpu.memory_bytes = *settings.memory_gib * 0x1p30;
  return platform;
}

const Target& oldest_target_for(const Architecture& architecture) {
  return default_target(architecture.isa, {}, {});
}

}  // namespace opgauge::tensile
