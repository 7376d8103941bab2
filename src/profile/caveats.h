#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "model/caveat.h"

namespace opgauge {

using Caveats = std::vector<Caveat>;

/// Adds a caveat, or its count and places to the one that says the same of the same file.
inline void tally(Caveats& caveats, Caveat one) {
  const auto same = std::ranges::find_if(caveats, [&](const Caveat& other) {
    return other.kind == one.kind && other.file == one.file && other.message == one.message;
  });
  if (same == caveats.end()) return caveats.push_back(std::move(one));
  same->count += one.count;
  for (std::string& place : one.places) {
    if (same->places.size() < Caveat::kMostPlaces) same->places.push_back(std::move(place));
  }
}

}  // namespace opgauge
