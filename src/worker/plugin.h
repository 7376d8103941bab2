#pragma once

#include <opgauge/plugin.h>

#include <string>

namespace opgauge {

/// An implementation's entry points. All but `run` may be null.
struct Plugin {
  decltype(&opgauge_run) run = nullptr;
  decltype(&opgauge_prepare) prepare = nullptr;
  decltype(&opgauge_release) release = nullptr;
  decltype(&opgauge_describe) describe = nullptr;
};

/// Loads a shared library for the rest of the process. Throws std::runtime_error.
Plugin load_plugin(const std::string& path);

}  // namespace opgauge
