#pragma once

#include <filesystem>

#include "device/topology.h"
#include "model/environment.h"

namespace opgauge {

std::string host_name();

/// ISO 8601, UTC.
std::string date_now();

/// The facts about this machine that every report records.
Environment survey_machine(const Topology& topology, int threads);

/// Reads the ROCm, CUDA and CANN versions from their files, where installed. No vendor's code runs.
void survey_toolkits(Environment& environment, const std::filesystem::path& root = "/");

}  // namespace opgauge
