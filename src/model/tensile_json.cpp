#include "model/tensile_json.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "model/json_parts.h"

// A grid has 300,000 candidates. As a tree they would take longer than their ranking, and a line
// for each number, so these documents are written as text, with a line for each candidate.

namespace opgauge {
namespace {

using Member = std::pair<const char*, std::string>;

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : valid_utf8(text)) {
    const bool is_escaped = c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20;
    json += is_escaped ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return json + "\"";
}

std::string json_string_or_null(std::string_view text) {
  return text.empty() ? "null" : json_string(text);
}

template <typename Number>
std::string numeral(Number number) {
  return fmt::format("{}", number);
}

template <typename Number>
std::string numeral(const std::optional<Number>& number) {
  return number ? numeral(*number) : "null";
}

template <typename Numbers>
std::string row(const Numbers& numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string tile_json(MacroTile tile) { return row(std::array{tile.m, tile.n}); }

std::string members(std::initializer_list<Member> list, std::string_view separator) {
  std::string json;
  for (const auto& [name, value] : list) {
    json.append(json.empty() ? "" : separator)
        .append("\"")
        .append(name)
        .append("\": ")
        .append(value);
  }
  return json;
}

std::string object(std::initializer_list<Member> list) { return "{" + members(list, ", ") + "}"; }

std::string open_document(std::initializer_list<Member> list) {
  return "{\n  " + members(list, ",\n  ");
}

std::string document(std::initializer_list<Member> list) { return open_document(list) + "\n}\n"; }

/// A line for each item.
template <typename Item, typename Convert>
std::string column(const std::vector<Item>& items, size_t depth, const Convert& convert) {
  std::string json = "[";
  for (const Item& item : items) {
    json.append(json.size() > 1 ? ",\n" : "\n").append(2 * depth, ' ').append(convert(item));
  }
  return json + "]";
}

std::string kernel_members(const KernelOutline& kernel, MacroTile tile) {
  return fmt::format(
      R"("mi": [{}], "macro_tile": [{}, {}], "depth_u": {}, "gsu": {}, "lsu": {}, "stream_k": {})",
      fmt::join(kernel.mi.numbers(), ", "), tile.m, tile.n, kernel.depth_u, kernel.gsu, kernel.lsu,
      kernel.stream_k);
}

std::string tile_candidate_json(const TuningPlan::Candidate& one) {
  return fmt::format(
      R"({{{}, "kernels": {}, "lds_bytes": {}, "registers": {}, "tiles_per_cu": {:.4g}, )"
      R"("granularity": {:.4g}, "modelled_us": {:.5g}, "score": {:.3f}{}}})",
      kernel_members(one.kernel, one.kernel.mi.tile()), one.kernels, one.lds_bytes, one.registers,
      one.tiles_per_cu, one.granularity, one.modelled_us, one.score,
      one.terms.empty() ? "" : fmt::format(R"(, "terms": [{:.4g}])", fmt::join(one.terms, ", ")));
}

std::string removal_json(const TuningPlan::Removal& removal) {
  return object({{"cause", json_string(removal.cause)},
                 {"count", numeral(removal.count)},
                 {"best_tile", removal.best ? tile_json(*removal.best) : "null"}});
}

std::string winner_json(const TuningResults::Winner& winner) {
  const std::string kernel =
      winner.kernel ? kernel_members(*winner.kernel, winner.tile)
                    : members({{"mi", "null"}, {"macro_tile", tile_json(winner.tile)}}, ", ");
  return fmt::format("{{{}, {}, {}}}", members({{"size", row(winner.size.numbers())}}, ""), kernel,
                     members({{"solution", numeral(winner.solution)},
                              {"gflops", numeral(winner.gflops)},
                              {"rank", numeral(winner.rank)},
                              {"unranked_because", json_string_or_null(winner.unranked_because)}},
                             ", "));
}

std::string library_json(const TuningResults::Library& library) {
  return object(
      {{"path", json_string(library.path)},
       {"architecture", json_string(library.architecture)},
       {"compute_units", library.compute_units > 0 ? numeral(library.compute_units) : "null"},
       {"problem_type", json_string(library.problem_type)},
       {"library_type", json_string_or_null(library.library_type)},
       {"solutions", numeral(library.solutions)},
       {"in_first_6", numeral(library.ranked_within(6))},
       {"in_first_16", numeral(library.ranked_within(16))},
       {"winners", column(library.winners, 3, winner_json)}});
}

std::string comparison_json(const TuningResults::Comparison& comparison) {
  const auto change_json = [](const TuningResults::Change& change) {
    return object({{"size", row(change.before.size.numbers())},
                   {"speedup", numeral(change.speedup)},
                   {"before", winner_json(change.before)},
                   {"after", winner_json(change.after)}});
  };
  return object({{"speedup", numeral(comparison.speedup)},
                 {"same_tile", numeral(comparison.same_tile)},
                 {"only_before", numeral(comparison.only_before)},
                 {"only_after", numeral(comparison.only_after)},
                 {"sizes", column(comparison.shared, 2, change_json)}});
}

/// Each with a comma before it.
std::string optional_members(const TuningPlan& plan) {
  nlohmann::ordered_json json = extent_json(plan.projection, plan.spread);
  for (const TuningPlan::Run& run : plan.runs) {
    json["runs"].push_back({{"config", run.config},
                            {"node", run.node},
                            {"status", run.succeeded ? "ok" : "failed"},
                            {"log", run.log},
                            {"logic_files", run.logic_files}});
  }
  if (json.empty()) return "";
  const std::string text = as_document(json);
  return "," + text.substr(1, text.rfind("\n}") - 1);
}

}  // namespace

std::string to_json(const TuningPlan& plan) {
  const auto type_json = [](const TuningPlan::ProblemType& type) {
    return object({{"name", json_string(type.name)},
                   {"stream_k", numeral(type.stream_k)},
                   {"matrix_instructions", numeral(type.matrix_instructions)},
                   {"tiles", numeral(type.tiles)},
                   {"removed", column(type.removed_instructions, 3, removal_json)}});
  };
  const auto config_json = [&](const TuningPlan::Config& config) {
    return object({{"name", json_string(config.name)},
                   {"problem_type", json_string(plan.problem_types[config.problem_type].name)},
                   {"sizes", numeral(config.sizes)},
                   {"matrix_instructions", numeral(config.matrix_instructions)},
                   {"kernels", numeral(config.kernels)},
                   {"unpruned_kernels", numeral(config.unpruned_kernels)},
                   {"device_memory_bytes", numeral(config.memory_bytes)}});
  };
  const auto size_json = [&](const TuningPlan::Size& size) {
    return object(
        {{"size", row(size.size.numbers())},
         {"problem_type", json_string(plan.problem_types[size.problem_type].name)},
         {"config", json_string(plan.configs[size.config].name)},
         {"calls", numeral(size.calls)},
         {"time_share", plan.is_from_logs ? fmt::format("{:.4g}", size.share) : "null"},
         {"device_memory_bytes", numeral(size.memory_bytes)},
         {"candidates", column(size.candidates, 3, tile_candidate_json)},
         {"removed", plan.is_explained ? column(size.removed_tiles, 3, removal_json) : "null"}});
  };
  const TuningPlan::Totals& totals = plan.totals;
  std::string json = open_document(
      {{"schema", json_string("opgauge.tensile/1")},
       {"architecture", json_string(plan.architecture)},
       {"compute_units", numeral(plan.compute_units)},
       {"chiplets", numeral(plan.chiplets)},
       {"target", json_string(plan.target)},
       {"genetic", numeral(plan.is_genetic)},
       {"warnings", column(plan.warnings, 2, json_string)},
       {"summary", object({{"kernels", numeral(totals.kernels)},
                           {"timings", numeral(totals.timings)},
                           {"unpruned_timings", numeral(totals.unpruned_timings)},
                           {"saving_share", numeral(totals.saving())},
                           {"device_memory_bytes", numeral(totals.memory_bytes)}})},
       {"folder", json_string_or_null(plan.folder)},
       {"files", column(plan.files, 2, json_string)},
       {"problem_types", column(plan.problem_types, 2, type_json)},
       {"configs", column(plan.configs, 2, config_json)},
       {"term_names", plan.is_explained ? column(plan.term_names, 2, json_string) : "null"},
       {"sizes", "["}});
  std::vector<std::string> sizes(plan.sizes.size());
  parallel_for(std::ssize(sizes), [&](int64_t i) { sizes[i] = size_json(plan.sizes[i]); });
  size_t length = json.size();
  for (const std::string& size : sizes) length += size.size() + 16;
  json.reserve(length);
  for (const std::string& size : sizes)
    json.append(json.ends_with('[') ? "\n    " : ",\n    ").append(size);
  json += "]" + optional_members(plan) + "\n}\n";
  return json;
}

std::string to_json(const TuningResults& results) {
  return document(
      {{"schema", json_string("opgauge.tensile-results/1")},
       {"warnings", column(results.warnings, 2, json_string)},
       {"libraries", column(results.libraries, 2, library_json)},
       {"comparison", results.comparison ? comparison_json(*results.comparison) : "null"}});
}

std::string to_json(const KernelVerdicts& verdicts) {
  const auto row_json = [](const KernelVerdicts::Row& one) {
    return fmt::format("{{{}, {}}}", kernel_members(one.kernel, one.kernel.mi.tile()),
                       members({{"line", numeral(one.line)},
                                {"problem_type", json_string(one.problem_type)},
                                {"one_lds_buffer", numeral(one.one_lds_buffer)},
                                {"accepted", numeral(one.is_accepted)},
                                {"fault", json_string_or_null(one.fault)},
                                {"lds_bytes", numeral(one.lds_bytes)},
                                {"registers", numeral(one.registers)},
                                {"writable", numeral(one.is_writable)},
                                {"adjustments", json_string_or_null(one.adjustments)}},
                               ", "));
  };
  return document({{"schema", json_string("opgauge.tensile-check/1")},
                   {"kernels", column(verdicts.rows, 2, row_json)}});
}

}  // namespace opgauge
