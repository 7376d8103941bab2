#include "app/native_space.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "kernels/cpu/native.h"
#include "kernels/cpu/tunables.h"

namespace opgauge {
namespace {

cpu::KernelRequest request_for(const Exam& exam, int threads, const Settings& parameters) {
  return {cpu::kernels_for(selected_isa()), exam.signature.dtype, threads, parameters};
}

}  // namespace

tune::Space native_space(std::span<const Exam> exams, int threads, const Settings& fixed) {
  const Exam& largest =
      *std::ranges::max_element(exams, {}, [](const Exam& one) { return one.signature.bytes(); });
  const Settings chosen = native_plan(largest, threads, fixed);
  for (const Exam& exam : exams) {
    if (std::ranges::equal(std::views::keys(native_plan(exam, threads, {})),
                           std::views::keys(chosen))) {
      continue;
    }
    throw InputError(fmt::format("--one-kernel: {} and {} run on kernels with other parameters",
                                 exam.signature.shape, largest.signature.shape));
  }
  std::vector<tune::Group> groups;
  for (const cpu::Alternatives& alternatives : cpu::tunables_of(
           largest.signature.op, largest.signature.shape, request_for(largest, threads, fixed))) {
    tune::Group& group = groups.emplace_back();
    for (const auto& [name, value] : alternatives.front()) group.names.push_back(name);
    for (const Settings& alternative : alternatives) {
      std::vector<std::string>& row = group.rows.emplace_back();
      for (const auto& [name, value] : alternative) {
        row.push_back(fixed.contains(name) ? chosen.at(name) : value);
      }
    }
  }
  return {tune::Axes(groups), {}};
}

Settings native_plan(const Exam& exam, int threads, const Settings& parameters) {
  return cpu::family_of(exam.signature.op, exam.signature.shape,
                        request_for(exam, threads, parameters))
      .chosen;
}

}  // namespace opgauge
