#include "cli/config_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace opgauge::cli {
namespace {

void add_directory(const std::string& text, std::vector<DiscoveryOptions::Directory>& directories) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw InputError(fmt::format("expected NAME=FOLDER, not '{}'", text));
  }
  const std::string name = text.substr(0, equals);
  std::erase_if(directories, [&](const auto& one) { return one.name == name; });
  directories.push_back({name, text.substr(equals + 1)});
}

}  // namespace

std::vector<Option> config_and_python_options(Config& config,
                                              const std::function<void()>& on_load) {
  const auto load = [&config, on_load](const std::string& file) {
    config = load_config(file);
    try {
      if (on_load) on_load();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, {}", file, error.what()));
    }
  };
  return {
      {Option::Kind::kOnce, "--config", "FILE",
       fmt::format("Settings, which options override (default: {}, if it is here)", kConfigName),
       load,
       [load] {
         std::error_code error;
         if (std::filesystem::exists(kConfigName, error)) load(kConfigName);
       }},
      {Option::Kind::kOnce, "--python", "PROGRAM",
       "The interpreter or environment for Python (default: the active one)",
       [&config](const std::string& program) { config.request.python = program; }},
  };
}

std::vector<Option> config_options(Config& config, const std::function<void()>& on_load) {
  std::vector<Option> options = config_and_python_options(config, on_load);
  options.push_back({Option::Kind::kRepeated, "--discover", "NAME=FOLDER",
                     "A folder of Python operators, as a back end",
                     [&config](const std::string& text) {
                       add_directory(text, config.request.discovery.directories);
                     }});
  return options;
}

}  // namespace opgauge::cli
