#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/tracks.h"
#include "report/page/chart.h"

namespace opgauge {

/// A report for the browser, built from top to bottom. Whatever it is given stays text.
class Page {
 public:
  using Facts = std::vector<std::pair<std::string, std::string>>;

  Page(std::string command, std::string subject, std::string answer);

  void caveat(std::string_view text, Style style = Style::kCaution);
  void figures(const Facts& facts);
  void heading(std::string_view title);

  /// A text of several lines keeps its spacing.
  void note(std::string_view text, Style style = Style::kPlain, std::string_view lead = {});

  // Each adds nothing if it has nothing to show.
  void table(Grid grid);
  void chart(Chart chart);
  void timeline(const Tracks& tracks);

  /// For a chart that says too little to be on the page, but may be asked for as a file.
  void spare_chart(Chart chart);

  /// What follows can be folded away, up to `end_fold`.
  void begin_fold(std::string_view title, std::string_view summary, bool is_open);
  void end_fold();

  void provenance(const Facts& facts);

  const std::string& command() const { return command_; }
  const std::string& answer() const { return answer_; }

  /// The spare ones, and those outside any fold.
  const std::vector<Chart>& main_charts() const { return main_charts_; }

  /// One file that needs no other.
  std::string html() const;

 private:
  std::string command_;
  std::string subject_;
  std::string answer_;
  std::string body_;
  std::vector<std::string> headings_;
  std::vector<Chart> charts_;
  std::vector<Chart> main_charts_;
  std::string tracks_json_;
  bool is_in_fold_ = false;
};

}  // namespace opgauge
