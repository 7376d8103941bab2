#include "report/page/page.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/wording.h"
#include "model/analysis_json.h"
#include "report/page/assets.h"

namespace opgauge {
namespace {

constexpr size_t kMostTableRows = 1000;

/// The page can load nothing and send nothing.
constexpr std::string_view kPolicy =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'";

/// With no "<" in it, no text can end the element.
std::string data_element(std::string_view id, std::string_view json) {
  std::string element = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char c : json) element += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return element + "</script>\n";
}

std::string fact_list(std::string_view kind, const Page::Facts& facts) {
  std::string list = fmt::format(R"(<dl class="{}">)", kind);
  for (const auto& [name, value] : facts)
    list += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", markup_text(name), markup_text(value));
  return list + "</dl>\n";
}

}  // namespace

Page::Page(std::string command, std::string subject, std::string answer)
    : command_(std::move(command)), subject_(std::move(subject)), answer_(std::move(answer)) {}

void Page::caveat(std::string_view text, Style style) {
  body_ += fmt::format("<p class=\"caveat {}\">{}</p>\n", name_of(style), markup_text(text));
}

void Page::figures(const Facts& facts) { body_ += fact_list("figures", facts); }

void Page::heading(std::string_view title) {
  body_ += fmt::format("<h2 id=\"part-{}\">{}</h2>\n", headings_.size(), markup_text(title));
  headings_.emplace_back(title);
}

void Page::note(std::string_view text, Style style, std::string_view lead) {
  if (text.empty()) return;
  body_ += fmt::format("<p class=\"note {}{}\">{}{}</p>\n", name_of(style),
                       lines_of(text).size() > 1 ? " lines" : "",
                       lead.empty() ? "" : "<b>" + markup_text(lead) + ":</b> ", markup_text(text));
}

void Page::table(Grid grid) {
  const int64_t count = std::ssize(grid.rows);
  if (count == 0) return;
  grid.rows.resize(std::min(grid.rows.size(), kMostTableRows));
  body_ += "<div class=\"table\">" + grid.html() + "</div>\n";
  if (count == std::ssize(grid.rows)) return;
  note(fmt::format("These are the first {} of {}; --format json has all.", grid.rows.size(),
                   count_text(count, "row")),
       Style::kDim);
}

void Page::chart(Chart chart) {
  chart.trim();
  if (chart.is_empty()) return;
  body_ += fmt::format(
      "<figure class=\"{}\"><h3>{}</h3><div data-chart=\"{}\"></div>"
      "<figcaption>{}</figcaption></figure>\n",
      chart.rows.empty() ? "plot" : "rows", markup_text(chart.title), charts_.size(),
      markup_text(chart.caption));
  if (!is_in_fold_) main_charts_.push_back(chart);
  charts_.push_back(std::move(chart));
}

void Page::spare_chart(Chart chart) {
  chart.trim();
  if (!chart.is_empty()) main_charts_.push_back(std::move(chart));
}

void Page::timeline(const Tracks& tracks) {
  if (tracks.tracks.empty()) return;
  tracks_json_ = to_json(tracks);
  body_ += "<figure id=\"timeline\"></figure>\n";
}

void Page::begin_fold(std::string_view title, std::string_view summary, bool is_open) {
  body_ +=
      fmt::format("<details{}><summary><b>{}</b> <span>{}</span></summary><div class=\"blocks\">\n",
                  is_open ? " open" : "", markup_text(title), markup_text(summary));
  is_in_fold_ = true;
}

void Page::end_fold() {
  body_ += "</div></details>\n";
  is_in_fold_ = false;
}

void Page::provenance(const Facts& facts) { body_ += fact_list("provenance", facts); }

std::string Page::html() const {
  std::string links;
  for (size_t i = 0; i < std::min<size_t>(headings_.size(), 12); ++i)
    links += fmt::format(R"(<a href="#part-{}">{}</a>)", i, markup_text(headings_[i]));
  std::string html = fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{}">
<link rel="icon" href="data:,">
<title>opgauge {}: {}</title>
<style>{}{}</style>
</head>
<body>
<header><span class="brand">opgauge <i>{}</i></span><nav>{}</nav><button id="theme"></button></header>
<main class="blocks">
<p class="subject">{}</p>
<h1>{}</h1>
)",
      kPolicy, command_, markup_text(subject_), web_asset("theme.css"), web_asset("report.css"),
      command_, links, markup_text(subject_), markup_text(answer_));
  html += body_ + "</main>\n" + data_element("charts", to_json(charts_));
  if (!tracks_json_.empty()) html += data_element("tracks", tracks_json_);
  if (!charts_.empty() || !tracks_json_.empty())
    html += fmt::format("<script>{}</script>\n", web_asset("d3.js"));
  for (const char* name :
       {"theme.js", "units.js", "tables.js", "charts.js", "timeline.js", "report.js"})
    html += fmt::format("<script>{}</script>\n", web_asset(name));
  return html + "</body>\n</html>\n";
}

}  // namespace opgauge
