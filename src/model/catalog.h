#pragma once

#include <string>
#include <vector>

namespace opgauge {

/// What `opgauge list` shows.
struct Catalog {
  struct Operator {
    std::string name;
    std::string summary;
    std::string shape_syntax;
    std::vector<std::string> dtypes;
  };
  struct Suite {
    std::string name;
    std::string summary;
  };
  struct Backend {
    std::string name;
    bool available = false;
    std::string detail;  ///< Its version and code path, or why it is unavailable.
  };

  struct Discovered {
    std::string op;
    std::string backend;
    std::string function;  ///< As --impl takes it.
    std::string obstacle;  ///< Why it cannot load here, if parsing shows that.
  };

  std::vector<Operator> operators;
  std::vector<Suite> suites;
  std::vector<Backend> backends;
  std::vector<Discovered> discovered;
};

}  // namespace opgauge
