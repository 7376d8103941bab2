#include "model/json_parts.h"

// What the results of compare, tune and tensile say alike of a profile and of shards.

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

double milliseconds(Seconds time) { return time.count() * 1e3; }

Json row_json(const Projection::Row& row, const Projection& whole) {
  Json json{{"name", row.name},
            {"op", row.op},
            {"shape", row.shape},
            {"dtype", row.dtype},
            {"pass", name_of(row.pass)},
            {"count", row.calls},
            {"profile_ms", milliseconds(row.time)},
            {"profile_percent", 100 * whole.share_of(row.time)}};
  if (!row.assumption.empty()) json["assumption"] = row.assumption;
  if (!row.obstacle.empty()) json["obstacle"] = row.obstacle;
  if (!row.winner) return json;
  const Projection::Winner& winner = *row.winner;
  json["best"] = {{"impl", winner.impl},
                  {"what", winner.what},
                  {"parameters", winner.parameters},
                  {"baseline", winner.baseline},
                  {"baseline_ms", milliseconds(winner.baseline_time)},
                  {"speedup", winner.speedup},
                  {"speedup_interval", {winner.low, winner.high}}};
  json["saving_ms"] = milliseconds(row.saving());
  return json;
}

Json projection_json(const Projection& projection) {
  Json json{{"profile", projection.path},
            {"vendor", projection.vendor},
            {"chip", projection.chip},
            {"measured", !projection.is_plan},
            {"profile_ms", milliseconds(projection.total)},
            {"covered_ms", milliseconds(projection.covered())},
            {"covered_percent", 100 * projection.share_of(projection.covered())}};
  if (!projection.is_plan) {
    json["saving_ms"] = milliseconds(projection.saving());
    json["saving_percent"] = 100 * projection.share_of(projection.saving());
    for (const auto end : {&Projection::Winner::low, &Projection::Winner::high})
      json["saving_interval_percent"].push_back(100 * projection.share_of(projection.saving(end)));
  }
  json["cases"] = json["uncovered"] = Json::array();
  for (const Projection::Row& row : projection.rows)
    json["cases"].push_back(row_json(row, projection));
  for (const Projection::Uncovered& one : projection.uncovered) {
    json["uncovered"].push_back({{"name", one.name},
                                 {"reason", one.reason},
                                 {"count", one.calls},
                                 {"profile_ms", milliseconds(one.time)},
                                 {"profile_percent", 100 * projection.share_of(one.time)}});
  }
  return json;
}

}  // namespace

Json extent_json(const std::optional<Projection>& projection, const Spread& spread) {
  Json json = Json::object();
  if (projection) json["projection"] = projection_json(*projection);
  for (const Node& node : spread.nodes)
    json["nodes"].push_back({{"name", node.name}, {"machine", node.machine}});
  if (!spread.mark) return json;
  const ShardMark& mark = *spread.mark;
  json["shard"] = {{"number", mark.shard.index + 1},
                   {"count", mark.shard.count},
                   {"run", mark.run},
                   {"cases", mark.cases},
                   {"places", mark.places},
                   {"in_total", mark.in_total}};
  return json;
}

}  // namespace opgauge
