#pragma once

#include <span>

#include "measure/lane.h"
#include "measure/race.h"

// Whether an implementation is slower than a gate allows. docs/gates.md explains the method.

namespace opgauge {

/// At the look that follows `looks` others. Nothing if the times are too few, or too short.
std::optional<GateFinding> find_slowdown(const Times& candidate, const Times& baseline,
                                         const GateRule& rule, int looks);

/// Holds every lane against the first, whose place no other takes. Returns whether none is unclear.
bool add_gate_findings(std::span<const Lane> lanes, const GateRule& rule, int looks,
                       CaseResult& result);

/// Whether even a slowdown in every generation so far could be told from chance.
bool has_enough_generations(std::span<const Lane> lanes, const GateRule& rule, int looks);

}  // namespace opgauge
