#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opgauge {

/// An empty text matches everything.
struct HistoryRequest {
  std::string op;
  std::string shape;
  std::string dtype;
  std::string impl;
  int64_t most_runs = 50;  ///< The latest.
};

struct PastRun {
  int64_t id = 0;
  std::string date;
  std::string command;  ///< "compare" or "tune".
  std::string machine;
  std::string commit;  ///< Of the working directory; it ends in "+" if files had changed.
  std::string operators;
  std::string answer;
};

/// Times are set side by side only if all of this is equal.
struct SeriesKey {
  std::string op;
  std::string shape;
  std::string dtype;
  std::string pass;
  std::string impl;
  std::string machine;
  std::string settings;

  auto operator<=>(const SeriesKey&) const = default;
};

struct HistoryPoint {
  int64_t run = 0;
  std::string date;
  std::string commit;
  std::string status;
  std::optional<double> time_ms;
  double p25_ms = 0;
  double p75_ms = 0;
};

struct History {
  struct Series {
    SeriesKey of;
    std::vector<HistoryPoint> points;  ///< The oldest first.
  };

  std::string op;
  std::vector<PastRun> runs;   ///< The latest first.
  std::vector<Series> series;  ///< Only if an operator was named.
  std::vector<std::string> warnings;
};

/// The document of docs/history.md.
std::string to_json(const History& history);

}  // namespace opgauge
