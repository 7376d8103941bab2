#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

enum class Style : uint8_t { kPlain, kBold, kDim, kGood, kBad, kCaution };

std::string_view name_of(Style style);

/// Text for a terminal: control characters made visible, and coloured if asked.
std::string styled(std::string_view text, Style style, bool colour);

/// Text that Markdown shows as it is, on one line.
std::string markdown_text(std::string_view text);

/// Text for an element or a quoted attribute, in HTML or XML.
std::string markup_text(std::string_view text);

/// A table, which keeps any text in its cells as text in every format.
struct Grid {
  struct Column {
    std::string title;
    bool numeric = false;
  };
  struct Cell {
    std::string text;
    Style style = Style::kPlain;
  };

  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;  ///< A short row ends in empty cells.

  std::string aligned(bool colour) const;
  std::string markdown() const;
  std::string csv() const;
  std::string html() const;
};

}  // namespace opgauge
