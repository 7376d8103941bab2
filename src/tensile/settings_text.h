#pragma once

#include <string>
#include <vector>

#include "base/yaml.h"

namespace opgauge::tensile {

/// The top-level members of a settings file. A key may be repeated with the same value, as in
/// AMD's own file. Throws InputError, which starts with the line; also for a damaged paste.
std::vector<YamlNode> settings_members(const std::string& text);

}  // namespace opgauge::tensile
