#pragma once

#include <fmt/core.h>

#include <optional>

#include "report/grid.h"

namespace opgauge {

/// A row that also names its columns, so that the two cannot drift apart.
class NamedRow {
 public:
  void text(std::string title, std::string_view value) {
    add({std::move(title)}, std::string(value));
  }

  void number(std::string title, std::optional<double> value) {
    add({std::move(title), true}, value ? fmt::format("{:.7g}", *value) : "");
  }

  void integer(std::string title, std::optional<int64_t> value) {
    add({std::move(title), true}, value ? std::to_string(*value) : "");
  }

  const std::vector<Grid::Column>& columns() const { return columns_; }
  const std::vector<Grid::Cell>& cells() const { return cells_; }

 private:
  void add(Grid::Column column, std::string value) {
    columns_.push_back(std::move(column));
    cells_.push_back({std::move(value)});
  }

  std::vector<Grid::Column> columns_;
  std::vector<Grid::Cell> cells_;
};

}  // namespace opgauge
