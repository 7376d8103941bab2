#include "app/discovery.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "app/implementations.h"
#include "base/error.h"
#include "base/text.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

std::vector<std::string> files_under(const std::string& folder,
                                     const std::vector<std::string>& patterns) {
  constexpr int64_t kMostEntries = 100'000;
  std::vector<std::string> files;
  std::error_code error;
  int64_t entries = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                              error);
       entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (++entries > kMostEntries) {
      throw InputError(
          fmt::format("discovery: '{}' holds more than {} files", folder, kMostEntries));
    }
    const std::string name = entry->path().filename();
    const std::string relative = entry->path().lexically_relative(folder);
    if (name.starts_with('.') || name == "__pycache__") {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".py") &&
               std::ranges::any_of(patterns, [&](const std::string& pattern) {
                 return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
                        fnmatch(pattern.c_str(), relative.c_str(), FNM_PATHNAME) == 0;
               })) {
      files.push_back(entry->path().lexically_normal());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Discovery::Discovery(const DiscoveryOptions& options, Python& python) : python_(python) {
  for (const auto& [name, path] : options.directories) {
    if (name == kReferenceLabel || std::ranges::count(builtin_backends(), lowercase(name)) > 0) {
      throw InputError(fmt::format(
          "discovery: '{}' is the name of a built-in back end; call the directory '{}' otherwise",
          name, path));
    }
    Backend& backend = backends_.emplace_back(Backend{name, path});
    std::error_code error;
    if (fs::is_directory(path, error)) {
      backend.files = files_under(path, options.patterns);
    } else {
      backend.problems.push_back(fmt::format("there is no folder '{}'", path));
    }
  }
}

const Discovery::Backend* Discovery::backend(const std::string& name) const {
  const auto found = std::ranges::find(backends_, name, &Backend::name);
  return found != backends_.end() ? &*found : nullptr;
}

const std::vector<Discovery::Function>& Discovery::functions() {
  if (functions_) return *functions_;
  std::vector<Function>& functions = functions_.emplace();
  for (Backend& backend : backends_) {
    if (backend.files.empty()) continue;
    try {
      const Json found = Json::parse(
          python_.ask({}, as_line({{"discover", backend.files}}), Seconds(600), ignore_files));
      backend.problems = found.at("problems");
      for (const Json& one : found.at("functions")) {
        functions.push_back({one.at("op"), backend.name, one.at("name"), one.at("target"),
                             one.at("obstacle"), one.at("only_for")});
      }
    } catch (const Fault& fault) {
      backend.problems = {fault.what()};
    }
  }
  return functions;
}

std::vector<Discovery::Function> Discovery::functions_for(const std::string& op) {
  std::vector<Function> matches = functions();
  std::erase_if(matches,
                [&](const Function& one) { return one.op != lowercase(op) && one.name != op; });
  return matches;
}

}  // namespace opgauge
