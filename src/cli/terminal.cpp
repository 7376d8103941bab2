#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "report/grid.h"

namespace opgauge::cli {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool is_terminal(int fd) { return isatty(fd) == 1 && environment_variable("TERM") != "dumb"; }

ProgressBar::ProgressBar() : enabled_(is_terminal(STDERR_FILENO)) {}

ProgressBar::~ProgressBar() {
  if (enabled_) write_all(STDERR_FILENO, kWipeLine);
}

void ProgressBar::show(std::string_view activity, double done) {
  // Drawing wakes the terminal, which competes with the kernels for the CPU.
  constexpr Seconds kInterval{0.2};
  constexpr int kCells = 20;
  if (!enabled_ || (activity == last_activity_ && monotonic_time() - last_drawn_ < kInterval))
    return;
  last_drawn_ = monotonic_time();
  last_activity_ = activity;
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
