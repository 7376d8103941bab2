#include "report/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/csv_row.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// Terminal columns. fmt knows which characters are wide, and shows it in how it pads.
size_t display_width(const std::string& text) {
  const size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

std::vector<std::vector<Grid::Cell>> header_and_full_rows(const Grid& grid) {
  std::vector<std::vector<Grid::Cell>> lines(1);
  for (const Grid::Column& column : grid.columns) lines[0].push_back({column.title, Style::kDim});
  for (const auto& row : grid.rows) lines.emplace_back(row).resize(grid.columns.size());
  return lines;
}

}  // namespace

std::string_view name_of(Style style) {
  return std::array{"plain", "bold", "dim", "good", "bad", "caution"}[static_cast<size_t>(style)];
}

std::string styled(std::string_view text, Style style, bool colour) {
  constexpr std::array kCodes{"", "1", "2", "32", "31", "33"};
  std::string shown;
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_control = (byte < 0x20 && c != '\t') || byte == 0x7f;
    shown += is_control ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  if (!colour || style == Style::kPlain || shown.empty()) return shown;
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(style)], shown);
}

std::string markdown_text(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|~&$#@";
  std::string escaped;
  for (const char c : styled(text, Style::kPlain, false)) {
    if (kSpecial.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// XML has no way at all to write most control characters, or U+FFFE and U+FFFF.
std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const std::string& line : lines_of(text)) {
    if (!escaped.empty()) escaped += "&#10;";
    for (const char c : styled(line, Style::kPlain, false)) {
      const bool is_markup = std::string_view("<>&\"").find(c) != std::string_view::npos;
      escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
      if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF"))
        escaped.back() = '\xBD';
    }
  }
  return escaped;
}

std::string Grid::aligned(bool colour) const {
  const auto lines = header_and_full_rows(*this);
  const auto width_of = [](const Cell& cell) {
    return display_width(styled(cell.text, Style::kPlain, false));
  };
  std::vector<size_t> widths(columns.size());
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], width_of(line[i]));
  }
  std::string text;
  for (const auto& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      const size_t padding = widths[i] - width_of(line[i]);
      text.append(2 + (columns[i].numeric ? padding : 0), ' ');
      text += styled(line[i].text, line[i].style, colour);
      text.append(columns[i].numeric ? 0 : padding, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string Grid::markdown() const {
  std::string text;
  for (const auto& line : header_and_full_rows(*this)) {
    const bool is_header = text.empty();
    for (const Cell& cell : line) text += fmt::format("| {} ", markdown_text(cell.text));
    text += "|\n";
    if (!is_header) continue;
    for (const Column& column : columns) text += column.numeric ? "| ---: " : "| --- ";
    text += "|\n";
  }
  return text;
}

std::string Grid::csv() const {
  std::string text;
  for (const auto& line : header_and_full_rows(*this)) {
    const bool is_header = text.empty();
    for (size_t i = 0; i < line.size(); ++i) {
      text += csv_field(valid_utf8(line[i].text), columns[i].numeric && !is_header);
      text += i + 1 < line.size() ? ',' : '\n';
    }
  }
  return text;
}

std::string Grid::html() const {
  std::string text = "<table><thead><tr>";
  for (const Column& column : columns) {
    text += fmt::format("<th{}>{}</th>", column.numeric ? " class=\"number\"" : "",
                        markup_text(column.title));
  }
  text += "</tr></thead><tbody>\n";
  for (std::vector<Cell> row : rows) {
    row.resize(columns.size());
    text += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      text += fmt::format(R"(<td class="{}{}">{}</td>)", name_of(row[i].style),
                          columns[i].numeric ? " number" : "", markup_text(row[i].text));
    }
    text += "</tr>\n";
  }
  return text + "</tbody></table>";
}

}  // namespace opgauge
