#pragma once

#include "model/history.h"
#include "report/grid.h"

// What the reports of the history share.

namespace opgauge {

/// The implementations of one case, on one machine and under the same settings.
struct HistoryGroup {
  std::string title;
  std::string where;
  std::vector<const History::Series*> series;
};

std::vector<HistoryGroup> groups_of(const History& history);

std::string answer(const History& history);
Grid runs_grid(const History& history);
Grid trends_grid(const HistoryGroup& group);
Grid points_grid(const HistoryGroup& group);

/// Its commit, or else its run.
std::string label_of(const HistoryPoint& point);

}  // namespace opgauge
