#include "measure/problem_judge.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "base/affinity.h"
#include "measure/poison.h"
#include "ops/tolerance.h"

namespace opgauge {
namespace {

constexpr int kSampledElements = 12;

/// The error in units of the tolerance. A NaN is right only for a NaN.
double excess(double value, const Expected& expected) {
  if (value == expected.value || (std::isnan(value) && std::isnan(expected.value))) return 0;
  const double ratio = std::abs(value - expected.value) / expected.tolerance;
  return std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
}

double reference_bytes(const Signature& signature) {
  double bytes = 0;
  for (const TensorSpec& output : signature.outputs) {
    bytes += static_cast<double>(output.elements()) * sizeof(Expected);
  }
  return bytes;
}

/// Of the wrong elements, from any thread.
class Tally {
 public:
  void add(int64_t index, double value, const Expected& expected) {
    const double error = excess(value, expected);
    if (error <= 1) return;
    const std::scoped_lock lock(mutex_);
    errors_ += std::abs(value - expected.value);
    sizes_ += std::abs(expected.value);
    ++found_.count;
    if (error < worst_ || (error == worst_ && index > found_.index)) return;
    worst_ = error;
    found_.index = index;
    found_.expected = expected;
  }

  std::optional<Discrepancy> result(size_t output) {
    if (found_.count == 0) return std::nullopt;
    found_.output = output;
    found_.relative_error = sizes_ > 0 ? errors_ / sizes_ : 0;
    return found_;
  }

 private:
  std::mutex mutex_;
  Discrepancy found_;
  double worst_ = 0;
  double errors_ = 0;
  double sizes_ = 0;
};

}  // namespace

ProblemJudge::ProblemJudge(const Exam& exam, const Workspace& workspace, uint64_t seed,
                           int64_t spare_bytes)
    : problem_(*exam.problem),
      tolerance_(exam.tolerance),
      workspace_(workspace),
      random_(seed),
      cpus_(allowed_cpus()),
      keeps_(reference_bytes(exam.signature) <= static_cast<double>(spare_bytes)) {}

std::optional<Discrepancy> ProblemJudge::examine(const Evidence& evidence) {
  const ScopedAffinity on_all_cpus(cpus_);
  const std::vector<TensorSlot>& outputs = workspace_.outputs();
  if (keeps_ && (kept_.empty() || kept_stamp_ != evidence.stamp)) {
    kept_.clear();
    for (const TensorSlot& output : outputs) {
      kept_.emplace_back(output.spec.elements());
      problem_.expect_all(evidence.inputs, kept_.size() - 1, kept_.back());
    }
    kept_stamp_ = evidence.stamp;
  }
  for (size_t output = 0; output < outputs.size(); ++output) {
    if (outputs[output].spec.name == evidence.skipped) continue;
    if (const auto found = examine_output(evidence.inputs, output)) return found;
  }
  return tolerance_.is_declared() ? sample(evidence) : std::nullopt;
}

std::optional<Discrepancy> ProblemJudge::examine_output(InputData inputs, size_t output) const {
  const DType dtype = workspace_.outputs()[output].spec.dtype;
  const void* data = workspace_.output_data(output);
  Tally tally;
  const auto take = [&](int64_t index, const Expected& expected) {
    tally.add(index, load_element(dtype, data, index), as_declared(expected, dtype));
  };
  if (!keeps_) problem_.expect_each(inputs, output, take);
  for (int64_t index = 0; keeps_ && index < std::ssize(kept_[output]); ++index) {
    take(index, kept_[output][index]);
  }
  return tally.result(output);
}

std::optional<Discrepancy> ProblemJudge::sample(const Evidence& evidence) {
  for (size_t output = 0; output < workspace_.outputs().size(); ++output) {
    if (workspace_.outputs()[output].spec.name == evidence.skipped) continue;
    if (const auto found = sample_output(evidence.inputs, output)) return found;
  }
  return std::nullopt;
}

std::optional<Discrepancy> ProblemJudge::sample_output(InputData inputs, size_t output) {
  const TensorSpec& spec = workspace_.outputs()[output].spec;
  const void* data = workspace_.output_data(output);
  Discrepancy last{.output = output};
  double errors = 0;
  double sizes = 0;
  double usual_tolerances = 0;
  const auto is_wrong = [&](int64_t index) {
    const double value = load_element(spec.dtype, data, index);
    const Expected usual = problem_.expect(inputs, output, index);
    errors += std::abs(value - usual.value);
    sizes += std::abs(usual.value);
    usual_tolerances += usual.tolerance;
    last.index = index;
    last.expected = as_declared(usual, spec.dtype);
    return excess(value, last.expected) > 1;
  };
  const int64_t count = spec.elements();
  // Tails are where kernels go wrong.
  if (find_suspect(spec, data, is_wrong) || is_wrong(count - 1)) return last;
  for (int i = 1; i < std::min<int64_t>(kSampledElements, count); ++i) {
    if (is_wrong(random_.below(count))) return last;
  }
  constexpr double kNoBetterThanZeros = 0.9;
  if (errors <= usual_tolerances || !(errors >= kNoBetterThanZeros * sizes)) return std::nullopt;
  last.kind = Discrepancy::Kind::kFlat;
  return last;
}

Expected ProblemJudge::as_declared(Expected expected, DType dtype) const {
  if (!tolerance_.is_declared() || is_integer(dtype)) return expected;
  const double rounding = rounding_tolerance(dtype, expected.value);
  return {expected.value,
          (tolerance_.relative ? *tolerance_.relative * std::abs(expected.value) : rounding) +
              tolerance_.absolute.value_or(std::max(0.0, expected.tolerance - rounding))};
}

}  // namespace opgauge
