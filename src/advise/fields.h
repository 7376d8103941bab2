#pragma once

#include <span>
#include <string_view>

#include "advise/study.h"
#include "base/expression.h"

namespace opgauge {

/// A field that code works out. Those that are formulas of others are in rules/fields.yaml.
struct BuiltinField {
  std::string_view name;
  std::string_view about;

  /// `texts` keeps any text that it makes up.
  Column (*compute)(const Study& study, Texts& texts);
  uint8_t bases = kOnNothing;
  bool is_text = false;
  std::string_view collect;   ///< What a profile needs to have it.
  bool is_aggregate = false;  ///< One value for the device, which the report gives.
};

std::span<const BuiltinField> builtin_fields();

/// The counters that studies and built-in fields read.
bool is_builtin_counter(std::string_view field);

/// A counter of the profile, else a property of the chip.
Column counter_column(const DevicePart& device, const std::string& field);

}  // namespace opgauge
