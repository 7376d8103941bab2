#pragma once

#include "app/roofline.h"
#include "device/topology.h"
#include "measure/race.h"
#include "measure/worker_process.h"

// What `compare` and `tune` do alike before a race.

namespace opgauge {

Environment environment_for(const CompareRequest& request, const Topology& topology);
std::vector<std::string> warnings_for(const Environment& environment);

/// The request's, with the timer that its device takes. Throws InputError.
TimingOptions timing_for(const CompareRequest& request);

/// The probe and the exam must outlast them.
RaceSettings race_settings(const CompareRequest& request, const Placement& placement,
                           RooflineProbe& probe, const Exam& exam);

}  // namespace opgauge
