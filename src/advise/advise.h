#pragma once

#include <optional>

#include "advise/chips.h"
#include "advise/rulebook.h"
#include "model/analysis.h"
#include "model/diff.h"
#include "profile/capture.h"

namespace opgauge {

/// `peaks` stand in for those of the chip that the profile names.
Analysis advise(const Capture& capture, const Rulebook& rulebook,
                const std::optional<Peaks>& peaks);

/// Short events are merged until few enough are left to draw.
Tracks tracks_of(const Capture& capture);

/// Throws InputError if there is a gate, and the durations cannot be trusted with it.
Diff compare_captures(const Capture& before, const Capture& after, const DiffRequest& request);

/// The rules; with `all` also the conditions and fields. An id selects one. Throws InputError.
RuleList list_rules(const Rulebook& rulebook, const std::string& id, bool all);

}  // namespace opgauge
