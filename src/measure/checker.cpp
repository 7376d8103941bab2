#include "measure/checker.h"

#include <fmt/ranges.h>

#include <cmath>

#include "measure/poison.h"

namespace opgauge {
namespace {

std::string element_name(const TensorSpec& spec, int64_t index) {
  if (spec.shape.empty()) return spec.name;
  return fmt::format("{}[{}]", spec.name, fmt::join(spec.coordinates_of(index), ", "));
}

std::string describe_element(const TensorSpec& spec, const void* data, const Discrepancy& found) {
  const int digits = is_integer(spec.dtype) || spec.dtype == DType::kFloat64 ? 17 : 9;
  const Expected& expected = found.expected;
  return fmt::format("{} is {:.{}g}, expected {:.{}g}{}", element_name(spec, found.index),
                     load_element(spec.dtype, data, found.index), digits, expected.value, digits,
                     expected.tolerance > 0 ? fmt::format(" ± {:.2g}", expected.tolerance) : "");
}

std::optional<std::string> describe_poison(const TensorSpec& spec, const void* data,
                                           const Discrepancy& found) {
  // An integer may rightly be -1, so the count starts at one that is known to be wrong.
  const int64_t start = is_integer(spec.dtype) ? found.index : 0;
  if (is_integer(spec.dtype) && !is_poison(spec, data, start)) return std::nullopt;
  int64_t unwritten = 0;
  int64_t first = 0;
  for (int64_t index = start, count = spec.elements(); index < count; ++index) {
    if (is_poison(spec, data, index) && unwritten++ == 0) first = index;
  }
  if (unwritten == 0) return std::nullopt;
  return fmt::format(
      "{} of {} elements of {} were never written, or were read before being written; the first "
      "is {}",
      unwritten, spec.elements(), spec.name, element_name(spec, first));
}

/// Small errors all over the output are those of a narrower type.
std::string precision_hint(const TensorSpec& spec, const void* data, const Discrepancy& found) {
  const double worst = load_element(spec.dtype, data, found.index) - found.expected.value;
  const bool is_near = std::abs(worst) < std::abs(found.expected.value) / 4;
  const bool errs_on_average =
      found.allowed_error > 0 && found.relative_error > found.allowed_error;
  const bool widespread = found.kind == Discrepancy::Kind::kAverage ||
                          found.count > spec.elements() / 8 || (errs_on_average && is_near);
  if (is_integer(spec.dtype) || !widespread || !(found.relative_error > 0)) return "";
  const double right_bits = -std::log2(found.relative_error);
  if (right_bits < 4) return "";
  return fmt::format(
      "\nAbout {:.0f} of {}'s {:.0f} bits are right, as with lower precision inside.",
      std::floor(right_bits), info(spec.dtype).name, -std::log2(info(spec.dtype).unit_roundoff));
}

}  // namespace

void Checker::check(Depth depth, uint64_t glance, Record& record) {
  check_stray_writes();
  if (glance != workspace_.glance()) throw Fault(Status::kWrong, kLeftToAThread);
  const bool is_first = record.glances.empty();
  const bool seen_before = !record.glances.insert(glance).second;
  const Trial* trial = workspace_.trial();
  const std::vector<const void*> inputs = workspace_.inputs_of_last_call();
  const Evidence evidence{inputs, workspace_.stamp(), trial != nullptr, record.skipped};
  const auto found = depth == Depth::kWhole ? judge_.examine(evidence) : judge_.sample(evidence);
  if (!found) return;

  std::string message = describe(*found);
  if (trial != nullptr) {
    message = fmt::format("right on the usual values, but wrong with {}: {}", trial->name, message);
  } else if (!is_first) {
    message = "right on the first call, but wrong on a later one: " + message;
  }
  if (seen_before) {
    message += "\nThe output is that of an earlier call: a remembered result.";
  } else if (found->kind == Discrepancy::Kind::kAverage &&
             found->relative_error < 2 * found->allowed_error) {
    message += "\nThat is just over the limit, as when a small term such as an epsilon is missing.";
  } else if (!is_first && trial == nullptr) {
    message += "\nA remembered result looks like this, and so does work skipped once it is timed.";
  }
  throw WrongValues(message);
}

void Checker::check_stray_writes() {
  if (const auto found = workspace_.find_stray_write()) throw Fault(Status::kWrong, *found);
}

std::string Checker::describe(const Discrepancy& found) const {
  const TensorSpec& spec = workspace_.outputs()[found.output].spec;
  const void* data = workspace_.output_data(found.output);
  if (const auto unwritten = describe_poison(spec, data, found)) return *unwritten;
  std::string element = describe_element(spec, data, found);
  if (found.kind == Discrepancy::Kind::kFlat) {
    return fmt::format(
        "{} is no better than zeros or a constant, which the tolerance is too loose to "
        "refuse: {}",
        spec.name, element);
  }
  if (found.kind == Discrepancy::Kind::kAverage) {
    return fmt::format("the mean error of {} is {:.2g} of its size, where {:.2g} is allowed{}",
                       spec.name, found.relative_error, found.allowed_error,
                       precision_hint(spec, data, found));
  }
  if (found.count == 0) return element;
  return fmt::format("{} of {} elements are outside the tolerance; the worst: {}{}", found.count,
                     spec.elements(), element, precision_hint(spec, data, found));
}

}  // namespace opgauge
