#include "kernels/cpu/native.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "kernels/cpu/add.h"
#include "kernels/cpu/conv/conv.h"
#include "kernels/cpu/matmul/matmul.h"
#include "kernels/cpu/window/windows.h"

namespace opgauge::cpu {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Kernel> (*make)(const KernelRequest&, std::string_view shape);
  Family (*family)(const KernelRequest&, std::string_view shape);
};

template <auto Parse, auto Make, auto List>
constexpr Entry entry(std::string_view name) {
  return {
      name,
      [](const KernelRequest& r, std::string_view shape) { return Make(r, Parse(shape, r.dtype)); },
      [](const KernelRequest& r, std::string_view shape) {
        return List(r, Parse(shape, r.dtype));
      }};
}

template <typename Shape>
Shape parse(std::string_view text, DType /*dtype*/) {
  return Shape::parse(text);
}

template <int Rank>
WindowJob parse_pool(std::string_view text, DType dtype) {
  return WindowJob::of(PoolShape::parse(text, Rank, dtype));
}

constexpr std::array kEntries{
    entry<parse<AddShape>, make_add, add_family>("add"),
    entry<parse<MatmulShape>, make_matmul, matmul_family>("matmul"),
    entry<parse<ConvShape>, make_conv, conv_family>("conv2d"),
    entry<parse_pool<2>, make_windows, window_family>("pool2d"),
    entry<parse_pool<3>, make_windows, window_family>("pool3d"),
};

const Entry& entry_for(std::string_view op) {
  const auto* found = std::ranges::find(kEntries, op, &Entry::name);
  if (found == kEntries.end()) throw InputError(unknown_name("operator", op, names_of(kEntries)));
  return *found;
}

Settings parameters_of(const std::string& name, const std::vector<Instance>& instances) {
  std::vector<std::string> names;
  for (const Instance& instance : instances) {
    if (instance.name() == lowercase(name)) return instance.parameters;
    names.push_back(instance.name());
  }
  throw InputError(unknown_name("instance", name, names));
}

}  // namespace

std::vector<std::string_view> native_operators() {
  std::vector<std::string_view> names(kEntries.size());
  std::ranges::transform(kEntries, names.begin(), &Entry::name);
  return names;
}

std::unique_ptr<Kernel> make_kernel(std::string_view op, std::string_view shape,
                                    KernelRequest request) {
  if (const auto named = request.parameters.extract("instance")) {
    const KernelRequest plain{request.kernels, request.dtype, request.threads};
    request.parameters.merge(parameters_of(named.mapped(), instances_of(op, shape, plain)));
  }
  return entry_for(op).make(request, shape);
}

Family family_of(std::string_view op, std::string_view shape, const KernelRequest& request) {
  return entry_for(op).family(request, shape);
}

std::vector<Instance> instances_of(std::string_view op, std::string_view shape,
                                   const KernelRequest& request) {
  Family family = family_of(op, shape, request);
  const auto chosen = std::ranges::find_if(family.instances, [&](const Instance& instance) {
    return std::ranges::includes(family.chosen, instance.parameters);
  });
  if (chosen != family.instances.end()) std::rotate(family.instances.begin(), chosen, chosen + 1);
  return family.instances;
}

}  // namespace opgauge::cpu
