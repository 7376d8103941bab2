#include "measure/checker.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>

#include "base/vectorized.h"
#include "measure/fault.h"

namespace opgauge {
namespace {

constexpr int kSampledElements = 12;

/// The error in units of the tolerance. A NaN is infinitely wrong.
double excess(double value, const Expected& expected) {
  if (value == expected.value) return 0;
  const double ratio = std::abs(value - expected.value) / expected.tolerance;
  return std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
}

std::string describe_element(const TensorSpec& spec, int64_t index, double value,
                             const Expected& expected) {
  const int digits = is_integer(spec.dtype) || spec.dtype == DType::kFloat64 ? 17 : 9;
  return fmt::format("{}[{}] is {:.{}g}, expected {:.{}g}{}", spec.name,
                     fmt::join(spec.coordinates_of(index), ", "), value, digits, expected.value,
                     digits,
                     expected.tolerance > 0 ? fmt::format(" ± {:.2g}", expected.tolerance) : "");
}

template <typename Bits>
OPGAUGE_VECTORIZED bool any_has_all(const Bits* values, int64_t count, Bits mask) {
  Bits found = 0;
  for (int64_t i = 0; i < count; ++i) found |= static_cast<Bits>((values[i] & mask) == mask);
  return found != 0;
}

/// Calls `inspect` for each element that may be poison: one that is not finite, or an integer's -1.
template <typename Inspect>
void for_each_suspect(const TensorSpec& spec, const void* data, const Inspect& inspect) {
  constexpr int64_t kPiece = 4096;
  visit(spec.dtype, [&]<typename T>(T) {
    using Bits = std::tuple_element_t<std::countr_zero(sizeof(T)),
                                      std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;
    auto mask = static_cast<Bits>(-1);
    if constexpr (!std::is_integral_v<T>) {
      mask = std::bit_cast<Bits>(value_as<T>(std::numeric_limits<float>::infinity()));
    }
    const auto* bits = static_cast<const Bits*>(data);
    for (int64_t first = 0, count = spec.elements(); first < count; first += kPiece) {
      const int64_t end = std::min(count, first + kPiece);
      if (!any_has_all(bits + first, end - first, mask)) continue;
      for (int64_t index = first; index < end; ++index) {
        if ((bits[index] & mask) == mask) inspect(index);
      }
    }
  });
}

/// `is_wrong` tells the poison from an integer that is rightly -1.
void check_all_written(const TensorSpec& spec, const void* data, std::string_view when,
                       const std::function<bool(int64_t)>& is_wrong) {
  const int64_t size = size_of(spec.dtype);
  const int64_t count = spec.elements();
  int64_t unwritten = 0;
  int64_t first = 0;
  for (int64_t index = 0; index < count; ++index) {
    const std::byte* element = static_cast<const std::byte*>(data) + index * size;
    if (std::count(element, element + size, Workspace::kPoison) != size) continue;
    // Once one is known to be poison, the others' references would only cost time.
    if (unwritten == 0 && is_integer(spec.dtype) && !is_wrong(index)) continue;
    if (unwritten++ == 0) first = index;
  }
  if (unwritten == 0) return;
  throw Fault(Status::kWrong,
              fmt::format("{}{} of {} elements of {} were never written, or were read before "
                          "being written; the first is {}[{}]",
                          when, unwritten, count, spec.name, spec.name,
                          fmt::join(spec.coordinates_of(first), ", ")));
}

void check_every_element(const TensorSpec& spec, const void* data,
                         const std::vector<Expected>& reference) {
  int64_t wrong = 0;
  int64_t worst = 0;
  double worst_excess = 0;
  for (int64_t index = 0; index < std::ssize(reference); ++index) {
    const double error = excess(load_element(spec.dtype, data, index), reference[index]);
    wrong += error > 1 ? 1 : 0;
    if (error > worst_excess) {
      worst_excess = error;
      worst = index;
    }
  }
  if (wrong == 0) return;
  check_all_written(spec, data, "", [&](int64_t index) { return reference[index].value != -1; });
  throw Fault(
      Status::kWrong,
      fmt::format(
          "{} of {} elements are outside the tolerance; the worst: {}", wrong, reference.size(),
          describe_element(spec, worst, load_element(spec.dtype, data, worst), reference[worst])));
}

}  // namespace

double Checker::bytes_needed(const Signature& signature) {
  double bytes = 0;
  for (const TensorSpec& output : signature.outputs) {
    bytes += static_cast<double>(output.elements()) * sizeof(Expected);
  }
  return bytes;
}

void Checker::compute_reference(const Batch& batch) {
  const std::vector<const void*> inputs = workspace_.inputs_of_last_call(batch);
  reference_.clear();
  for (const TensorSlot& output : workspace_.outputs()) {
    reference_.emplace_back(output.spec.elements());
    problem_.expect_all(inputs, reference_.size() - 1, reference_.back());
  }
}

void Checker::check_in_full(std::string_view skipped) {
  check_stray_writes();
  for (size_t output = 0; output < reference_.size(); ++output) {
    const TensorSpec& spec = workspace_.outputs()[output].spec;
    if (spec.name == skipped) continue;
    check_every_element(spec, workspace_.output_data(output), reference_[output]);
  }
}

void Checker::check_quickly(const Batch& batch, std::string_view skipped) {
  constexpr std::string_view kWhen = "right on the first call, but wrong on a later one: ";
  check_stray_writes();
  const std::vector<const void*> inputs = workspace_.inputs_of_last_call(batch);
  for (size_t output = 0; output < workspace_.outputs().size(); ++output) {
    const TensorSpec& spec = workspace_.outputs()[output].spec;
    if (spec.name == skipped) continue;
    const void* data = workspace_.output_data(output);
    const int64_t count = spec.elements();
    const auto check_element = [&](int64_t index) {
      const double value = load_element(spec.dtype, data, index);
      const Expected expected = problem_.expect(inputs, output, index);
      if (excess(value, expected) <= 1) return;
      check_all_written(spec, data, kWhen, [&](int64_t other) {
        return problem_.expect(inputs, output, other).value != -1;
      });
      throw Fault(Status::kWrong,
                  std::string(kWhen) + describe_element(spec, index, value, expected));
    };
    for_each_suspect(spec, data, check_element);
    check_element(count - 1);  // Tails are where kernels go wrong.
    for (int i = 1; i < std::min<int64_t>(kSampledElements, count); ++i) {
      check_element(random_.below(count));
    }
  }
}

void Checker::check_stray_writes() {
  if (const auto found = workspace_.find_stray_write()) throw Fault(Status::kWrong, *found);
}

}  // namespace opgauge
