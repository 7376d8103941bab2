#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "report/grid.h"

namespace opgauge::cli {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";

constexpr const char* kCallerVariable = "OPGAUGE_CALLER";
bool has_caller = false;

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool is_terminal(int fd) { return isatty(fd) == 1 && environment_variable("TERM") != "dumb"; }

void attach_to_caller() {
  const auto caller = environment_variable(kCallerVariable);
  if (!caller) return;
  has_caller = true;
  unsetenv(kCallerVariable);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (std::to_string(getppid()) != *caller) raise(SIGKILL);
}

void log_line(LogLevel level, const std::string& message) {
  ProgressBar().log_from(level)(level, message);
}

ProgressBar::ProgressBar() : enabled_(is_terminal(STDERR_FILENO)) {}

ProgressBar::~ProgressBar() { wipe(); }

void ProgressBar::wipe() const {
  if (enabled_) write_all(STDERR_FILENO, kWipeLine);
}

void ProgressBar::show(std::string_view activity, double done) {
  // Drawing wakes the terminal, which competes with the kernels for the CPU.
  constexpr Seconds kInterval{0.2};
  constexpr int kCells = 20;
  if (!enabled_ && !has_caller) return;
  if (activity == last_activity_ && monotonic_time() - last_drawn_ < kInterval) return;
  last_drawn_ = monotonic_time();
  last_activity_ = activity;
  if (has_caller) return print(fmt::format("progress {:.3f} {}", done, activity));
  const int filled = std::clamp(static_cast<int>(done * kCells), 0, kCells);
  const std::string line = fmt::format("[{:#<{}}{:.<{}}] {}", "", filled, "", kCells - filled,
                                       styled(activity, Style::kPlain, false));
  write_all(STDERR_FILENO, fmt::format("{}{:.{}}", kWipeLine, line, terminal_width() - 1));
}

Log ProgressBar::log_from(LogLevel least) const {
  return [this, least](LogLevel level, const std::string& message) {
    if (level < least) return;
    print(fmt::format("opgauge: {}: {}", kLogLevelNames[static_cast<size_t>(level)], message));
  };
}

void ProgressBar::print(std::string_view line) const {
  write_all(STDERR_FILENO,
            fmt::format("{}{}\n", enabled_ ? kWipeLine : "", styled(line, Style::kPlain, false)));
}

}  // namespace opgauge::cli
