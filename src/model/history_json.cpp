#include "model/history.h"
#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json point_json(const HistoryPoint& point) {
  Json json{{"run", point.run},
            {"date", point.date},
            {"commit", text_or_null(point.commit)},
            {"status", point.status}};
  if (point.time_ms)
    json.update({{"time_ms", *point.time_ms}, {"p25_ms", point.p25_ms}, {"p75_ms", point.p75_ms}});
  return json;
}

}  // namespace

std::string to_json(const History& history) {
  Json json{{"schema", "opgauge.history/1"},
            {"warnings", history.warnings},
            {"runs", Json::array()},
            {"series", Json::array()}};
  for (const PastRun& run : history.runs) {
    json["runs"].push_back({{"id", run.id},
                            {"date", run.date},
                            {"command", run.command},
                            {"machine", run.machine},
                            {"commit", text_or_null(run.commit)},
                            {"operators", run.operators},
                            {"answer", run.answer}});
  }
  for (const auto& [of, points] : history.series) {
    Json& series = json["series"].emplace_back(Json{{"op", of.op},
                                                    {"shape", of.shape},
                                                    {"dtype", of.dtype},
                                                    {"pass", of.pass},
                                                    {"impl", of.impl},
                                                    {"machine", of.machine},
                                                    {"settings", of.settings}});
    for (const HistoryPoint& point : points) series["points"].push_back(point_json(point));
  }
  return as_document(json);
}

}  // namespace opgauge
