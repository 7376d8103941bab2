#include "model/catalog.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

Grid operators_grid(const Catalog& catalog) {
  Grid grid{{{"operator"}, {"computes"}, {"types"}, {"shape"}}};
  for (const Catalog::Operator& op : catalog.operators) {
    grid.rows.push_back({{op.name}, {op.summary}, {join(op.dtypes, ", ")}, {op.shape_syntax}});
  }
  return grid;
}

Grid suites_grid(const Catalog& catalog) {
  Grid grid{{{"suite"}, {"runs"}}};
  for (const Catalog::Suite& suite : catalog.suites) {
    grid.rows.push_back({{suite.name, Style::kBold}, {suite.summary}});
  }
  return grid;
}

Grid::Cell availability(const Catalog::Backend& backend) {
  if (backend.available) return {"available", Style::kGood};
  return {"unavailable", Style::kCaution};
}

Grid backends_grid(const Catalog& catalog) {
  Grid grid{{{"back end"}, {"status"}, {"detail"}}};
  for (const Catalog::Backend& backend : catalog.backends) {
    grid.rows.push_back({{backend.name, Style::kBold}, availability(backend), {backend.detail}});
  }
  return grid;
}

Grid discovered_grid(const Catalog& catalog) {
  Grid grid{{{"operator"}, {"back end"}, {"function"}, {"note"}}};
  for (const Catalog::Discovered& one : catalog.discovered) {
    grid.rows.push_back(
        {{one.op, Style::kBold}, {one.backend}, {one.function}, {one.obstacle, Style::kCaution}});
  }
  return grid;
}

}  // namespace

std::string render_text(const Catalog& catalog, bool colour) {
  std::string text = "Operators\n";
  for (const Catalog::Operator& op : catalog.operators) {
    text += fmt::format("  {} {}\n", styled(fmt::format("{:<9}", op.name), Style::kBold, colour),
                        op.summary);
    text += fmt::format("{:12}types: {}\n{:12}shape: {}\n", "", join(op.dtypes, ", "), "",
                        op.shape_syntax);
  }
  text += "\nSuites\n" + suites_grid(catalog).aligned(colour) + "\nBack ends\n" +
          backends_grid(catalog).aligned(colour);
  if (catalog.discovered.empty()) return text;
  return text + "\nDiscovered\n" + discovered_grid(catalog).aligned(colour);
}

std::string render_markdown(const Catalog& catalog, bool /*colour*/) {
  return operators_grid(catalog).markdown() + "\n" + suites_grid(catalog).markdown() + "\n" +
         backends_grid(catalog).markdown() +
         (catalog.discovered.empty() ? "" : "\n" + discovered_grid(catalog).markdown());
}

std::string render_csv(const Catalog& catalog, bool /*colour*/) {
  Grid grid{{{"kind"}, {"name"}, {"status"}, {"detail"}}};
  for (const Catalog::Operator& op : catalog.operators) {
    grid.rows.push_back({{"operator"}, {op.name}, {"available"}, {op.summary}});
  }
  for (const Catalog::Backend& backend : catalog.backends) {
    grid.rows.push_back({{"backend"}, {backend.name}, availability(backend), {backend.detail}});
  }
  for (const Catalog::Suite& suite : catalog.suites) {
    grid.rows.push_back({{"suite"}, {suite.name}, {"available"}, {suite.summary}});
  }
  for (const Catalog::Discovered& one : catalog.discovered) {
    grid.rows.push_back({{"discovered"},
                         {one.op},
                         availability({.available = one.obstacle.empty()}),
                         {one.function}});
  }
  return grid.csv();
}

}  // namespace opgauge
