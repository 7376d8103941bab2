#include "model/json.h"
#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

void add_score(const Candidate& candidate, Json& json) {
  if (candidate.scores.empty()) return;
  json["time_ms"] = candidate.time().count() * 1e3;
  json["speedup"] = candidate.speedup();
}

}  // namespace

Json candidate_json(const Candidate& candidate) {
  Json json{
      {"impl", candidate.name()}, {"file", candidate.file}, {"status", name_of(candidate.status)}};
  if (!candidate.message.empty()) json["message"] = candidate.message;
  if (!candidate.failed_case.empty()) json["case"] = candidate.failed_case;
  add_score(candidate, json);
  for (const Candidate::Score& score : candidate.scores) {
    json["scores"].push_back(
        {{"case", score.title}, {"time_ms", score.time.count() * 1e3}, {"speedup", score.speedup}});
  }
  json["took_s"] = candidate.took.count();
  json["resumed"] = candidate.is_resumed;
  return json;
}

Json standings_json(const Contest& contest) {
  Json json{{"baselines", contest.baselines},
            {"counts", Json::object()},
            {"not_judged", contest.not_judged},
            {"leaderboard", Json::array()},
            {"overturned", Json::array()}};
  for (const std::string_view status : kStatusNames) json["counts"][std::string(status)] = 0;
  for (const Candidate& one : contest.candidates) {
    Json& count = json["counts"][std::string(name_of(one.status))];
    count = count.get<int64_t>() + 1;
    if (one.is_finalist && one.status != Status::kOk)
      json["overturned"].push_back(candidate_json(one));
  }
  for (const Candidate* one : contest.leaderboard()) {
    Json entry{{"impl", one->name()}, {"file", one->file}};
    if (one->rank)
      entry.update(
          {{"rank", one->rank->place}, {"tied", one->rank->tied}, {"finalist", one->is_finalist}});
    add_score(*one, entry);
    json["leaderboard"].push_back(std::move(entry));
  }
  return json;
}

std::string to_json_line(const Candidate& candidate) {
  Json json{{"schema", "opgauge.candidate/1"}};
  json.update(candidate_json(candidate));
  return as_json_line(json);
}

}  // namespace opgauge
