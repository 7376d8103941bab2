#include "kernels/cuda/native.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/text.h"
#include "kernels/cuda/add.h"
#include "kernels/cuda/matmul.h"
#include "kernels/cuda/pool.h"

namespace opgauge::cuda {
namespace {

struct Kernels {
  std::string_view name;
  bool takes_every_float;  ///< Or only float32, float16 and bfloat16.
  std::vector<Instance> (*instances)(DType);
  Family (*family)(const KernelRequest&, std::string_view shape);
  Launch (*launch)(const KernelRequest&, std::string_view shape);
};

template <auto Plan, typename Shape, int Rank = 0>
auto from_text(const KernelRequest& request, std::string_view shape) {
  if constexpr (Rank == 0) {
    return Plan(request, Shape::parse(shape));
  } else {
    return Plan(request, Shape::parse(shape, Rank, request.dtype));
  }
}

constexpr std::array<Kernels, 4> kKernels{{
    {"add", false, add_instances, from_text<add_family, AddShape>, from_text<add_launch, AddShape>},
    {"matmul", false, matmul_instances, from_text<matmul_family, MatmulShape>,
     from_text<matmul_launch, MatmulShape>},
    {"pool2d", true, pool_instances, from_text<pool_family, PoolShape, 2>,
     from_text<pool_launch, PoolShape, 2>},
    {"pool3d", true, pool_instances, from_text<pool_family, PoolShape, 3>,
     from_text<pool_launch, PoolShape, 3>},
}};

const Kernels& kernels_for(std::string_view op, DType dtype, const Card& card) {
  if (const std::string reason = why_unsupported(op, dtype, card); !reason.empty()) {
    throw InputError(reason);
  }
  return *std::ranges::find(kKernels, op, &Kernels::name);
}

/// With the instance's parameters in the place of its name.
KernelRequest spelt_out(const Kernels& kernels, KernelRequest request) {
  if (request.alignment < 1 || !std::has_single_bit(static_cast<uint64_t>(request.alignment))) {
    throw InputError(
        fmt::format("the alignment must be a power of two, not {}", request.alignment));
  }
  const auto named = request.parameters.extract("instance");
  if (!named) return request;
  std::vector<Instance> instances = kernels.instances(request.dtype);
  std::vector<std::string> names(instances.size());
  std::ranges::transform(instances, names.begin(), &Instance::name);
  request.parameters.merge(instances[position_of("instance", named.mapped(), names)].parameters);
  return request;
}

bool runs(const Instance& instance, const Family& family) {
  return std::ranges::includes(family.chosen, instance.parameters);
}

}  // namespace

std::vector<std::string_view> native_operators() {
  std::vector<std::string_view> names;
  names.reserve(kKernels.size());
  for (const Kernels& kernels : kKernels) names.push_back(kernels.name);
  return names;
}

std::string why_unsupported(std::string_view op, DType dtype, const Card& card) {
  const auto* found = std::ranges::find(kKernels, op, &Kernels::name);
  if (found == kKernels.end()) {
    return fmt::format("{} has no native CUDA kernel; {} have", op,
                       join_with_and(names_of(kKernels)));
  }
  const bool is_usual = size_of(dtype) == 2 || size_of(dtype) == 4;
  if (is_integer(dtype) || !(is_usual || found->takes_every_float)) {
    return fmt::format("{} has no native CUDA kernel for {}", op, info(dtype).name);
  }
  if (card.capability < 80) {
    return fmt::format(
        "the native CUDA kernels need compute capability 8.0, and this card has {}.{}",
        card.capability / 10, card.capability % 10);
  }
  if (card.multiprocessors < 1) return "the card reports no multiprocessors";
  return "";
}

Launch plan_launch(std::string_view op, std::string_view shape, const KernelRequest& request) {
  const Kernels& kernels = kernels_for(op, request.dtype, request.card);
  return kernels.launch(spelt_out(kernels, request), shape);
}

Family family_of(std::string_view op, std::string_view shape, const KernelRequest& request) {
  const Kernels& kernels = kernels_for(op, request.dtype, request.card);
  return kernels.family(spelt_out(kernels, request), shape);
}

std::vector<Instance> instances_of(std::string_view op, std::string_view shape,
                                   const KernelRequest& request) {
  Family family = family_of(op, shape, request);
  const auto chosen = std::ranges::find_if(
      family.instances, [&](const Instance& instance) { return runs(instance, family); });
  if (chosen != family.instances.end()) std::rotate(family.instances.begin(), chosen, chosen + 1);
  return family.instances;
}

std::vector<Instance> all_instances(std::string_view op, DType dtype) {
  return kernels_for(op, dtype, kA100).instances(dtype);
}

std::vector<Alternatives> tunables_of(std::string_view op, std::string_view shape,
                                      const KernelRequest& request) {
  Family family = family_of(op, shape, request);
  Alternatives tiles;
  for (const Instance& instance : family.instances) tiles.push_back(instance.parameters);
  Settings chosen = tiles.front();
  for (auto& [name, value] : chosen) value = family.chosen.at(name);
  if (std::ranges::find(tiles, chosen) == tiles.end()) tiles.push_back(chosen);
  family.others.insert(family.others.begin(), tiles);
  return family.others;
}

}  // namespace opgauge::cuda
