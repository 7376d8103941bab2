#pragma once

#include <opgauge/plugin.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// A built-in back end defines the two functions at the end. entry.cpp makes a plugin of them.

namespace opgauge::backend {

/// The back end cannot run this problem, or cannot run on this machine.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An operator that has been set up for one problem.
class Runner {
 public:
  virtual ~Runner() = default;
  virtual void run(const opgauge_call& call) = 0;

  /// Shown in the report.
  std::string note;
};

struct OperatorEntry {
  std::string_view name;
  std::unique_ptr<Runner> (*prepare)(const opgauge_call& call);
};

/// The library's version and code path. Throws Unsupported if it is not to be had.
std::string describe();

std::vector<OperatorEntry> supported_operators();

}  // namespace opgauge::backend
