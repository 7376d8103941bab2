#include "report/tune.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "model/tune_json.h"
#include "report/named_row.h"
#include "report/page/pages.h"
#include "report/projection_parts.h"
#include "report/tune_parts.h"

namespace opgauge {
namespace {

std::string render_text(const TuneResult& result, bool colour) {
  constexpr size_t kMostLines = 8;
  std::string text;
  for (const TuneRun& run : result.runs) {
    text += text.empty() ? "" : "\n";
    text += styled(fmt::format("{}: {}.", run_title(run), answer(run, result.metric)), Style::kBold,
                   colour) +
            "\n";
    if (const Grid grid = grid_of(run, result.metric); !grid.rows.empty())
      text += grid.aligned(colour);
    for (const std::string& note : notes_of(run))
      text += "  " + styled(note, Style::kPlain, colour) + "\n";
    for (const std::string& failure : failures_of(run)) {
      const std::vector<std::string> lines = lines_of(failure);
      for (size_t i = 0; i < std::min(kMostLines, lines.size()); ++i) {
        text += (i == 0 ? "  " : "    ") + styled(lines[i], Style::kCaution, colour) + "\n";
      }
    }
  }
  for (const std::string& caveat : caveats_of(result))
    text += styled(caveat, Style::kCaution, colour) + "\n";
  if (!result.environment) return text;
  text += "\n";
  for (const auto& [name, value] : provenance(result)) {
    text += styled(fmt::format("{:<9} {}", name, value), Style::kDim, colour) + "\n";
  }
  return text + sections_text(sections_of(result.projection), colour);
}

std::string render_markdown(const TuneResult& result, bool /*colour*/) {
  std::string text;
  for (const std::string& caveat : caveats_of(result))
    text += "> " + markdown_text(caveat) + "\n\n";
  for (const TuneRun& run : result.runs) {
    text += fmt::format("**{}**: {}.\n\n", markdown_text(run_title(run)),
                        markdown_text(answer(run, result.metric)));
    if (const Grid grid = grid_of(run, result.metric); !grid.rows.empty())
      text += grid.markdown() + "\n";
    for (const std::string& note : notes_of(run)) text += "- " + markdown_text(note) + "\n";
    for (const std::string& note : failures_of(run))
      text += "- " + markdown_text(clipped(note, 400)) + "\n";
    text += "\n";
  }
  return text + sections_markdown(sections_of(result.projection)).erase(0, 1);
}

/// Every trial. With one search, --replay reads it back.
std::string render_csv(const TuneResult& result, bool /*colour*/) {
  std::vector<std::string> names;
  for (const TuneRun& run : result.runs) {
    for (const Parameter& one : run.parameters) {
      if (std::ranges::count(names, one.name) == 0) names.push_back(one.name);
    }
  }
  Grid grid;
  for (const TuneRun& run : result.runs) {
    for (const TuneTrial& trial : run.trials) {
      NamedRow row;
      if (result.runs.size() > 1) row.text("case", run_title(run));
      Settings settings = settings_of(run.parameters, trial.configuration);
      for (const std::string& name : names) row.text(name, settings[name]);
      row.number("time_ms", trial.measurement.time_ms());
      row.text("status", name_of(trial.measurement.status));
      if (grid.rows.empty()) grid.columns = row.columns();
      grid.rows.push_back(row.cells());
    }
  }
  for (size_t i = 0; i < grid.columns.size(); ++i) {
    grid.columns[i].numeric = std::ranges::all_of(grid.rows, [&](const auto& row) {
      return row[i].text.empty() || parse_number(row[i].text);
    });
  }
  return grid.csv();
}

std::string render_left_out(const TuneResult& result) {
  std::string text;
  for (const std::string& caveat : caveats_of(result))
    text += styled(caveat, Style::kPlain, false) + "\n";
  for (const TuneRun& run : result.runs) {
    if (run.best) continue;
    text += styled(run_title(run) + ": " + answer(run, result.metric), Style::kPlain, false) + "\n";
  }
  return text;
}

template <std::string (*Write)(const TuneResult&)>
std::string without_colour(const TuneResult& result, bool /*colour*/) {
  return Write(result);
}

}  // namespace

const std::vector<Format<TuneResult>>& tune_formats() {
  static const std::vector<Format<TuneResult>> table{
      {"text", render_text},
      {"table", render_markdown},
      {"json", without_colour<to_json>},
      {"csv", render_csv, render_left_out},
      {kHtml, render_html<TuneResult>},
      {"header", render_header, render_left_out},
      {"winners", without_colour<to_winners_json>, render_left_out},
      {"t4", without_colour<to_t4>, render_left_out},
      {"kernel-tuner", without_colour<to_kernel_tuner_cache>, render_left_out},
  };
  return table;
}

bool holds_one_run(std::string_view format) { return format == "t4" || format == "kernel-tuner"; }

}  // namespace opgauge
