#include "profile/run/msprof_arguments.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

using Words = std::vector<std::string>;

std::string name_in(const std::string& option) { return option.substr(0, option.find('=')); }

/// msprof would take a bare value for the command.
Words joined(const Words& given) {
  Words options;
  for (const std::string& word : given) {
    if (word.starts_with('-')) {
      options.push_back(word);
    } else if (!options.empty() && options.back().find('=') == std::string::npos) {
      options.back() += '=' + word;
    } else {
      throw InputError(
          fmt::format("msprof's argument '{}' is no option; write it as --name=value", word));
    }
  }
  return options;
}

Words core_metrics(const Words& names, std::string& cause) {
  Words options;
  Words groups;
  for (const std::string& name : names) {
    if (name == "memory_usage") {
      options.emplace_back("--task-memory=on");
    } else if (!name.empty()) {
      groups.push_back(name == "ai_core_utilization" ? "PipeUtilization" : name);
    }
  }
  if (groups.empty()) return options;
  if (groups.size() > 1) cause = ", which takes one group in a run";
  options.insert(options.begin(),
                 {"--ai-core=on", "--aic-mode=task-based", "--aic-metrics=" + groups[0]});
  return options;
}

Words system_metrics(Words names) {
  for (std::string& name : names) {
    name = position_of("value of --system-metrics", name, {"cpu_usage", "memory_usage"}) == 0
               ? "cpu"
               : "mem";
  }
  return {"--host-sys=" + join(names, ",")};
}

}  // namespace

Words msprof_arguments(const Words& given, const Log& log) {
  const Words options = joined(given);
  Words result;
  for (const std::string& option : options) {
    const std::string name = name_in(option);
    if (name == "--output" || name == "--application") {
      throw InputError(
          fmt::format("msprof's {} is set by opgauge; leave it out of the arguments", name));
    }
    const std::string value = option.substr(std::min(name.size() + 1, option.size()));
    const bool is_list = value.find(',') != std::string::npos && !value.starts_with("Custom");
    std::string cause;
    Words replacement;
    if (name == "--system-metrics") {
      replacement = system_metrics(split(value, ','));
    } else if (name == "--aic-metrics" &&
               (is_list || value == "ai_core_utilization" || value == "memory_usage")) {
      replacement = core_metrics(split(value, ','), cause);
    } else {
      result.push_back(option);
      continue;
    }
    // What the user set in so many words stands.
    std::erase_if(replacement, [&](const std::string& one) {
      return name_in(one) != name && std::ranges::count(options, name_in(one), name_in) > 0;
    });
    log(LogLevel::kWarning,
        fmt::format("{} is not valid for msprof{}; passing {} instead", option, cause,
                    replacement.empty() ? "nothing" : join(replacement, " ")));
    result.insert(result.end(), replacement.begin(), replacement.end());
  }
  return result;
}

}  // namespace opgauge
