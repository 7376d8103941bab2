#include "model/saved/readers.h"

namespace opgauge {
namespace {

using Json = const JsonView&;

double positive(Json json) {
  if (json.number() <= 0) json.refuse("expected a number above 0");
  return json.number();
}

Projection::Winner read_winner(Json json) {
  const std::vector<JsonView> interval = json["speedup_interval"].exactly(2);
  return {json["impl"].text(),
          json["what"].text(),
          json.settings_at("parameters"),
          json["baseline"].text(),
          positive(json["speedup"]),
          positive(interval[0]),
          positive(interval[1]),
          milliseconds_in(json["baseline_ms"])};
}

Projection::Row read_row(Json json) {
  Projection::Row row{json["name"].text(),
                      json["op"].text(),
                      json["shape"].text(),
                      json["dtype"].text(),
                      json["pass"].one_of<Pass>(kPassNames),
                      json["count"].integer(0, INT64_MAX >> 20),
                      milliseconds_in(json["profile_ms"]),
                      json.text_at("assumption"),
                      json.text_at("obstacle")};
  if (const auto best = json.find("best")) row.winner = read_winner(*best);
  return row;
}

Projection::Uncovered read_uncovered(Json json) {
  return {json["name"].text(), json["reason"].text(), json["count"].integer(0, INT64_MAX >> 20),
          milliseconds_in(json["profile_ms"])};
}

ShardMark read_mark(Json json) {
  const int64_t count = json["count"].integer(1, kMostShards);
  const int64_t index = json["number"].integer(1, count) - 1;
  const int64_t cases = json["cases"].integer(0, INT32_MAX);
  ShardMark mark{.run = json["run"].text(), .cases = cases};
  mark.shard = {index, count};
  mark.places = json.list_at("places", [&](Json one) { return one.integer(0, cases - 1); });
  mark.in_total = json.list_at("in_total", [](Json one) { return one.integer(0); });
  if (mark.places.size() != mark.in_total.size()) json.refuse("its lists differ in length");
  return mark;
}

}  // namespace

Seconds milliseconds_in(const JsonView& json) { return Seconds(json.number() / 1e3); }

std::optional<Projection> projection_in(const JsonView& result) {
  const auto found = result.find("projection");
  if (!found) return std::nullopt;
  const JsonView& json = *found;
  return Projection{json["profile"].text(),
                    json["vendor"].text(),
                    json["chip"].text(),
                    milliseconds_in(json["profile_ms"]),
                    json.list_at("cases", read_row),
                    json.list_at("uncovered", read_uncovered),
                    !json["measured"].flag()};
}

Spread spread_in(const JsonView& result) {
  Spread spread;
  spread.nodes = result.list_at(
      "nodes", [](Json one) { return Node{one["name"].text(), one["machine"].text()}; });
  if (const auto mark = result.find("shard")) {
    spread.mark = read_mark(*mark);
    if (spread.nodes.size() != 1) mark->refuse("a shard has one entry in 'nodes'");
  }
  return spread;
}

}  // namespace opgauge
