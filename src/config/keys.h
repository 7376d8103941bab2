#pragma once

#include <span>
#include <string_view>

#include "base/yaml.h"
#include "config/config.h"

namespace opgauge {

struct ConfigKey {
  std::string_view path;  ///< "cache.enabled"
  std::string_view help;  ///< Empty for a key that is checked, but that nothing acts on yet.

  /// As `opgauge init` writes it. One that starts with "#" has no default, and is left a comment.
  std::string_view value;

  /// Throws InputError.
  void (*read)(const YamlNode& node, Config& config);
};

/// The keys of one section follow one another.
std::span<const ConfigKey> config_keys();

}  // namespace opgauge
