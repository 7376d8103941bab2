#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/log.h"

namespace opgauge::cli {

/// Whether the descriptor is a terminal that understands escape codes.
bool is_terminal(int fd);

/// A program that runs opgauge for its own user puts its process id in OPGAUGE_CALLER.
/// opgauge then dies with it, and writes "progress SHARE ACTIVITY" lines to standard error.
void attach_to_caller();

/// On standard error.
void log_line(LogLevel level, const std::string& message);

/// One line on standard error, if that is a terminal. It is wiped when this object dies.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::string_view activity, double done);

  /// Until it is next shown, to make room for other output.
  void wipe() const;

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
