#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/python.h"

namespace opgauge {

/// The Python operators under the configured directories. They are parsed, and never imported.
class Discovery {
 public:
  struct Function {
    std::string op;
    std::string backend;
    std::string name;
    std::string target;    ///< "file.py:name"
    std::string obstacle;  ///< Why it cannot load here, if parsing shows that.
    Settings only_for;     ///< Attributes that a problem must have, as `max_pool2d` implies.
  };
  struct Backend {
    std::string name;
    std::string folder;
    std::vector<std::string> files;
    std::vector<std::string> problems;  ///< With the folder, or with files that do not parse.
  };

  /// Only lists the files. Throws InputError for a back end that takes a built-in one's name.
  Discovery(const DiscoveryOptions& options, Python& python);

  const std::vector<Backend>& backends() const { return backends_; }
  const Backend* backend(const std::string& name) const;

  /// Parses them on first use.
  const std::vector<Function>& functions();
  std::vector<Function> functions_for(const std::string& op);

 private:
  Python& python_;
  std::vector<Backend> backends_;
  std::optional<std::vector<Function>> functions_;
};

}  // namespace opgauge
