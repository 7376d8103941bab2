#pragma once

#include <regex.h>

#include <memory>
#include <string>
#include <vector>

namespace opgauge::tune {

/// Finds the times in what a command prints.
class TimeFinder {
 public:
  struct Found {
    double time_ms;
    std::string line;
  };

  /// An extended regular expression whose first group is the number. Throws InputError.
  explicit TimeFinder(const std::string& pattern);

  /// In the order printed. Without a pattern: numbers with a unit of time or after the word "time",
  /// or else a last line that is only a number. One without a unit is in milliseconds.
  std::vector<Found> find(const std::string& output) const;

 private:
  std::shared_ptr<regex_t> pattern_;
  bool is_given_;
};

}  // namespace opgauge::tune
