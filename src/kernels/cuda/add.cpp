#include "kernels/cuda/add.h"

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "kernels/add_axes.h"
#include "kernels/cuda/program.h"

namespace opgauge::cuda {
namespace {

constexpr int64_t kMostVectors = 8;

int64_t width_of(DType dtype) { return kWidestAccess / size_of(dtype); }

struct AddPlan {
  int64_t elements;
  int64_t threads;
  int64_t vectors;  ///< Of each thread.

  Settings parameters() const { return settings_of({{"threads", threads}, {"vectors", vectors}}); }
};

AddPlan plan_add(const KernelRequest& request, const AddShape& shape) {
  const Shape sum = broadcast_shapes(shape.a, shape.b);
  require_fit(sum);
  const int64_t elements = element_count(sum);
  // A thread takes more only once every multiprocessor has all the threads that it can hold.
  const int64_t each = elements / width_of(request.dtype) / request.card.multiprocessors;
  SettingsReader given(request.parameters);
  const AddPlan plan{
      elements,
      read_power_of_two(given, "threads", kWarpSize, kMostThreads / 2)
          .value_or(each < 1024 ? 128 : 256),
      read_power_of_two(given, "vectors", 1, kMostVectors).value_or(each < 4096 ? 1 : 2)};
  given.reject_unknown("parameter");
  return plan;
}

}  // namespace

std::vector<Instance> add_instances(DType dtype) {
  std::vector<Instance> instances;
  for (int64_t vectors = 1; vectors <= kMostVectors; vectors *= 2) {
    instances.push_back({"vectors", fmt::format("{}x{}", vectors, width_of(dtype)),
                         settings_of({{"vectors", vectors}})});
  }
  return instances;
}

Family add_family(const KernelRequest& request, const AddShape& shape) {
  const AddPlan plan = plan_add(request, shape);
  Family family;
  family.instances = add_instances(request.dtype);
  family.chosen = plan.parameters();
  family.others.push_back(alternatives_of("threads", {64, 128, 256, 512, plan.threads}));
  return family;
}

Launch add_launch(const KernelRequest& request, const AddShape& shape) {
  const AddPlan plan = plan_add(request, shape);
  const int64_t per_block = plan.threads * plan.vectors * width_of(request.dtype);
  Launch launch =
      launch_of("add", request, ceil_div(plan.elements, per_block), plan.threads, plan.elements);
  launch.parameters = plan.parameters();

  std::vector<AddAxis> axes = merged_axes(shape.a, shape.b);
  if (axes.back().size == 1) axes.pop_back();
  const auto each = [&](int64_t AddAxis::* member) {
    std::vector<int64_t> values(axes.size());
    std::ranges::transform(axes, values.begin(), member);
    return list_of(values);
  };
  Settings& macros = launch.program.macros;
  macros.merge(settings_of({{"ELEMENTS", plan.elements}, {"VECTORS", plan.vectors}}));
  macros["ELEMENT"] = info(request.dtype).name;
  macros["SIZES"] = each(&AddAxis::size);
  macros["A_STRIDES"] = each(&AddAxis::a_stride);
  macros["B_STRIDES"] = each(&AddAxis::b_stride);
  return launch;
}

}  // namespace opgauge::cuda
