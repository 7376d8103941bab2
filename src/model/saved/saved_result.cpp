#include "model/saved/saved_result.h"

#include "base/text.h"
#include "model/saved/readers.h"

namespace opgauge {
namespace {

struct Reader {
  std::string_view name;
  SavedResult (*read)(const JsonView&);
};

template <auto Read>
SavedResult read_any(const JsonView& json) {
  return Read(json);
}

constexpr auto kReaders = std::to_array<Reader>({
    {"opgauge.compare/1", read_any<read_comparison>},
    {"opgauge.analyze/1", read_any<read_analysis>},
    {"opgauge.diff/1", read_any<read_diff>},
    {"opgauge.tune/1", read_any<read_tuning>},
    {"opgauge.tensile/1", read_any<read_tensile_plan>},
    {"opgauge.tensile-results/1", read_any<read_tensile_results>},
    {"opgauge.tensile-check/1", read_any<read_tensile_check>},
});

}  // namespace

SavedResult result_from_json(std::string_view document) {
  const JsonView json(document);
  if (!json.has("schema")) json.refuse("it is no result of opgauge's, as it has no 'schema'");
  return kReaders[json["schema"].position_in(names_of(kReaders))].read(json);
}

CompareResult comparison_from_json(std::string_view document) {
  return read_comparison(JsonView(document));
}

Candidate candidate_from_json(std::string_view line) { return read_candidate(JsonView(line)); }

}  // namespace opgauge
