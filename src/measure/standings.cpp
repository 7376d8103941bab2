#include "measure/standings.h"

#include <algorithm>

namespace opgauge {
namespace {

Timing timing_of(const Lane& lane) {
  std::vector<double> samples;
  for (const std::vector<double>& generation : lane.times()) {
    samples.insert(samples.end(), generation.begin(), generation.end());
  }
  const auto at = [&](double fraction) { return Seconds(quantile(samples, fraction)); };
  constexpr int kQuantiles = 20;
  std::vector<Seconds> quantiles(kQuantiles);
  for (int i = 0; i < kQuantiles; ++i) quantiles[i] = at((i + 0.5) / kQuantiles);
  return {
      .median = at(0.5),
      .minimum = at(0),
      .p5 = at(0.05),
      .p25 = at(0.25),
      .p75 = at(0.75),
      .p95 = at(0.95),
      .first_call = lane.first_call(),
      .samples = std::ssize(samples),
      .calls = lane.timed_calls(),
      .outliers = count_outliers(samples),
      .quantiles = std::move(quantiles),
  };
}

ImplementationResult result_of(const Signature& signature, const Lane& lane) {
  ImplementationResult result{.impl = lane.contender().label,
                              .message = lane.note(),
                              .parameters = lane.contender().parameters,
                              .is_tuned = lane.contender().is_tuned};
  if (result.is_tuned) result.message.insert(0, "tuned for this size and machine; ");
  if (const auto& fault = lane.fault()) {
    result.status = fault->status();
    result.message = fault->what();
    result.was_busy = fault->is_busy();
    return result;
  }
  if (lane.times().empty()) return result;  // It was only checked.
  result.timing = timing_of(lane);
  const double seconds = result.timing->median.count();
  if (seconds > 0) {
    result.throughput = {signature.flops / seconds * 1e-12, signature.bytes() / seconds * 1e-9};
  } else {
    result.message = "too fast to measure";
  }
  return result;
}

/// The winner among the lanes, by paired evidence.
std::vector<const Lane*>::iterator fastest_of(std::vector<const Lane*>& lanes) {
  return std::ranges::max_element(lanes, [](const Lane* leader, const Lane* other) {
    const auto speedup = paired_speedup(other->times(), leader->times());
    return speedup && speedup->estimate > 1;
  });
}

std::optional<Lead> lead_among(std::vector<const Lane*> lanes) {
  if (lanes.size() < 2) return std::nullopt;
  const Lane* fastest = *fastest_of(lanes);
  std::erase(lanes, fastest);
  const Lane* runner_up = *fastest_of(lanes);
  auto speedup = paired_speedup(fastest->times(), runner_up->times());
  if (speedup && speedup->estimate < 1) {  // Among near ties, paired medians can go in a circle.
    std::swap(fastest, runner_up);
    speedup = paired_speedup(fastest->times(), runner_up->times());
  }
  if (!speedup) return std::nullopt;
  return Lead{fastest->contender().label, runner_up->contender().label, *speedup};
}

std::vector<TensorFacts> facts_of(const std::vector<TensorSpec>& tensors) {
  std::vector<TensorFacts> facts;
  facts.reserve(tensors.size());
  for (const TensorSpec& spec : tensors) {
    facts.push_back({spec.name, std::string(info(spec.dtype).name), spec.shape, spec.bytes()});
  }
  return facts;
}

}  // namespace

CaseResult standings(const Signature& signature, std::span<const Lane> lanes) {
  CaseResult result{.op = signature.op,
                    .shape = signature.shape,
                    .dtype = std::string(info(signature.dtype).name),
                    .flops = signature.flops,
                    .bytes = signature.bytes(),
                    .attributes = signature.attributes,
                    .inputs = facts_of(signature.inputs),
                    .outputs = facts_of(signature.outputs)};
  const Lane* baseline = nullptr;
  std::vector<const Lane*> measured;
  for (const Lane& lane : lanes) {
    ImplementationResult& entry = result.results.emplace_back(result_of(signature, lane));
    if (entry.status != Status::kOk) continue;
    result.effort.in_calls += lane.time_in_calls();
    result.effort.in_checks += lane.time_in_checks();
    if (baseline == nullptr) {
      baseline = &lane;
      result.baseline = entry.impl;
      if (entry.timing) entry.speedup = Speedup{};
    } else if (entry.throughput && !measured.empty() && measured.front() == baseline) {
      entry.speedup = paired_speedup(lane.times(), baseline->times());
    }
    if (entry.throughput) measured.push_back(&lane);
  }
  result.lead = lead_among(measured);
  return result;
}

bool add_ranks(std::span<const Lane> lanes, CaseResult& result) {
  return add_ranks([&](size_t i) -> const Times& { return lanes[i].times(); }, result);
}

bool add_ranks(const std::function<const Times&(size_t)>& times_of, CaseResult& result) {
  std::vector<std::pair<Seconds, size_t>> order;
  for (size_t i = 0; i < result.results.size(); ++i) {
    const ImplementationResult& one = result.results[i];
    if (one.timing && one.throughput) order.emplace_back(one.timing->median, i);
  }
  std::ranges::sort(order);
  bool settled = true;
  for (size_t first = 0, end = 1; first < order.size(); first = end++) {
    for (; end < order.size(); ++end) {
      const auto speedup =
          paired_speedup(times_of(order[end].second), times_of(order[first].second));
      const Verdict verdict = speedup ? speedup->verdict : Verdict::kUnclear;
      if (verdict == Verdict::kSlower) break;
      settled = settled && verdict == Verdict::kSame;
    }
    for (size_t i = first; i < end; ++i) {
      result.results[order[i].second].rank = {static_cast<int>(first) + 1, end - first > 1};
    }
  }
  return settled;
}

bool is_decided(const CaseResult& result) {
  if (result.lead && result.lead->speedup.verdict == Verdict::kUnclear) return false;
  return std::ranges::none_of(result.results, [](const ImplementationResult& one) {
    return one.speedup && one.speedup->verdict == Verdict::kUnclear;
  });
}

bool is_precise(std::span<const Lane> lanes, const CaseResult& result, double width) {
  const auto is_wide = [&](const std::optional<Speedup>& speedup) {
    return speedup && speedup->high > speedup->low * (1 + width);
  };
  if (result.lead)
    return std::ranges::none_of(result.results, is_wide, &ImplementationResult::speedup);
  // With nothing to compare, the interval is that of the time itself.
  return std::ranges::none_of(lanes, [&](const Lane& lane) {
    Times ones = lane.times();
    for (std::vector<double>& generation : ones) std::ranges::fill(generation, 1);
    return lane.is_racing() && is_wide(paired_speedup(lane.times(), ones));
  });
}

}  // namespace opgauge
