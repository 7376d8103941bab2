#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/log.h"

namespace opgauge::cli {

/// Whether the descriptor is a terminal that understands escape codes.
bool is_terminal(int fd);

/// One line on standard error, if that is a terminal. It is wiped when this object dies.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::string_view activity, double done);

  /// A lasting line above the bar, on a terminal or not.
  void print(std::string_view line) const;

  /// Prints messages of that level and above.
  Log log_from(LogLevel least) const;

 private:
  bool enabled_;
  Seconds last_drawn_{0};
  std::string last_activity_;
};

}  // namespace opgauge::cli
