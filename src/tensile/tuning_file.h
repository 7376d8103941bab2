#pragma once

#include <span>
#include <string>

#include "tensile/clusters.h"

namespace opgauge::tensile {

/// The client cycles its inputs through this much memory, to keep them out of the caches.
inline constexpr int64_t kRotatingMebibytes = 1024;

/// The YAML that makes Tensile run a search. Throws std::logic_error rather than write a parameter
/// that the target does not know.
std::string tuning_file(const Search& search, std::span<const Problem> problems,
                        const Catalog& catalog, const Settings& settings);

/// What Tensile's client allocates for these problems: each tensor at its largest.
double device_memory_bytes(std::span<const size_t> members, std::span<const Problem> problems,
                           const Target& target);

}  // namespace opgauge::tensile
