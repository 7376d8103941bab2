#include "measure/ceiling.h"

#include <fmt/core.h>

#include <algorithm>

namespace opgauge {
namespace {

/// For the probes' noise, and for stores that a cache takes faster than the probe's mix.
constexpr double kMargin = 4;

/// What one core of any CPU reaches in its cache. A probe that reads less may have been held up.
constexpr Roofline kLowest{0.025, 25};

/// How many times the probe's multiply-adds a kernel may seem to do; 0 if there is no bound.
double allowed_flops(const Signature& signature) {
  constexpr double kWinograd = 6;
  constexpr double kMatrixUnits = 16;
  // A running sum or maximum costs the same for any window.
  if (signature.op != "matmul" && signature.op != "conv2d") return 0;
  return (signature.op == "conv2d" ? kWinograd : 1) *
         (size_of(signature.dtype) < 4 ? kMatrixUnits : 1);
}

/// Strides and gathers skip inputs, and an operator in place may write next to nothing.
double least_bytes(const Exam& exam) {
  double bytes = 0;
  for (size_t i = 0; i < exam.replaces.size(); ++i) {
    if (!exam.replaces[i]) bytes += static_cast<double>(exam.signature.outputs[i].bytes());
  }
  return exam.outputs_may_be_views ? 0 : bytes;
}

}  // namespace

void apply_roofline(const Roofline& roofline, CaseResult& result) {
  result.roofline = roofline;
  for (ImplementationResult& one : result.results) {
    if (!one.throughput) continue;
    one.throughput->roofline_percent =
        100 * std::max(one.throughput->tflops / roofline.tflops,
                       one.throughput->bandwidth_gbs / roofline.bandwidth_gbs);
  }
}

std::optional<std::string> find_impossible_rate(const Exam& exam, const Roofline& roofline,
                                                Seconds time) {
  // Below this, the clock's own cost decides.
  const double seconds = std::max(time.count(), 50e-9);
  const double tflops = exam.signature.flops / seconds * 1e-12;
  const double gbs = least_bytes(exam) / seconds * 1e-9;
  const double allowed = allowed_flops(exam.signature);
  const auto verdict = [](double rate, double ceiling, std::string_view unit) {
    return fmt::format(
        "its time means {0:.3g} {2}, far above this machine's roofline of {1:.3g} {2}: the work "
        "cannot have been done while it was timed",
        rate, ceiling, unit);
  };
  if (allowed > 0 && tflops > kMargin * allowed * std::max(roofline.tflops, kLowest.tflops)) {
    return verdict(tflops, roofline.tflops, "TFLOP/s");
  }
  if (gbs > kMargin * std::max(roofline.bandwidth_gbs, kLowest.bandwidth_gbs))
    return verdict(gbs, roofline.bandwidth_gbs, "GB/s");
  return std::nullopt;
}

}  // namespace opgauge
