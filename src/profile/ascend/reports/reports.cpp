#include "profile/ascend/reports/reports.h"

#include <algorithm>
#include <memory>

#include "profile/export/cells.h"

namespace opgauge::ascend {
namespace {

struct Part {
  ExportTable table;
  std::string capture;
};

/// Devices can have collected different counters, so the titles are those that any part has.
ExportTable joined(const std::vector<Part>& parts, bool names_captures) {
  if (parts.size() == 1 && !names_captures) return parts[0].table;
  std::vector<std::string> titles;
  for (const Part& part : parts) {
    for (const std::string& title : part.table.titles) {
      if (std::ranges::count(titles, title) == 0) titles.push_back(title);
    }
  }
  if (names_captures) titles.emplace_back("Capture");
  return {parts[0].table.name, titles, [=](const ExportTable::Sink& sink) {
            for (const Part& part : parts) {
              std::vector<size_t> places(part.table.titles.size());
              std::ranges::transform(part.table.titles, places.begin(),
                                     [&](const std::string& title) {
                                       return std::ranges::find(titles, title) - titles.begin();
                                     });
              cells::Row row(titles.size());
              if (names_captures) row.back() = cells::text(part.capture);
              part.table.each_row([&](std::span<const ExportCell> own) {
                for (size_t i = 0; i < own.size(); ++i) row[places[i]] = own[i];
                sink(row);
              });
            }
          }};
}

}  // namespace

void add_table(Tables& tables, std::string name, std::vector<std::string> titles,
               std::vector<cells::Row> rows) {
  if (rows.empty()) return;
  const auto kept = std::make_shared<std::vector<cells::Row>>(std::move(rows));
  tables.push_back({std::move(name), std::move(titles), [kept](const ExportTable::Sink& sink) {
                      for (const cells::Row& row : *kept) sink(row);
                    }});
}

Tables reports_of(const Captures& captures) {
  std::vector<std::vector<Part>> reports;
  for (const auto& capture : captures) {
    Tables own;
    for (const Device& device : capture->devices) {
      add_operator_reports(device, own);
      add_task_reports(device, own);
      add_unit_reports(device, own);
    }
    add_host_reports(*capture, own);
    for (ExportTable& table : own) {
      auto report = std::ranges::find(reports, table.name,
                                      [](const auto& parts) { return parts[0].table.name; });
      if (report == reports.end()) report = reports.emplace(report);
      report->push_back({std::move(table), capture->path});
    }
  }
  Tables tables;
  tables.reserve(reports.size());
  for (const std::vector<Part>& parts : reports)
    tables.push_back(joined(parts, captures.size() > 1));
  return tables;
}

}  // namespace opgauge::ascend
