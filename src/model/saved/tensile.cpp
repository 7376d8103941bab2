#include "base/text.h"
#include "model/saved/readers.h"

namespace opgauge {
namespace {

using Json = const JsonView&;

GemmSize read_size(Json json) {
  const std::vector<JsonView> sizes = json.exactly(4);
  return {sizes[0].integer(), sizes[1].integer(), sizes[2].integer(), sizes[3].integer()};
}

MacroTile read_tile(Json json) {
  const std::vector<JsonView> sides = json.exactly(2);
  return {sides[0].small_integer(), sides[1].small_integer()};
}

KernelOutline kernel_in(Json json) {
  const auto at = [mi = json["mi"].exactly(9)](size_t i) {
    return static_cast<int>(mi[i].integer(1, 1024));
  };
  return {{{at(0), at(1), at(2), at(3)}, at(4), {at(5), at(6)}, {at(7), at(8)}},
          json["depth_u"].small_integer(),
          json["gsu"].small_integer(),
          json["lsu"].small_integer(),
          json["stream_k"].small_integer()};
}

TuningPlan::Candidate read_tile_candidate(Json json) {
  return {kernel_in(json),
          json["kernels"].small_integer(),
          json["lds_bytes"].small_integer(),
          json["registers"].small_integer(),
          json["tiles_per_cu"].number(),
          json["granularity"].number(),
          json["modelled_us"].number(),
          json["score"].number(),
          json.list_at("terms", [](Json term) { return static_cast<float>(term.number()); })};
}

TuningPlan::Removal read_removal(Json json) {
  TuningPlan::Removal removal{json["cause"].text(), json["count"].integer()};
  if (const auto best = json.find("best_tile")) removal.best = read_tile(*best);
  return removal;
}

TuningPlan::ProblemType read_problem_type(Json json) {
  return {json["name"].text(), json.flag_at("stream_k"), json["matrix_instructions"].integer(),
          json["tiles"].integer(), json.list_at("removed", read_removal)};
}

TuningResults::Winner read_winner(Json json) {
  return {read_size(json["size"]),
          json["solution"].integer(),
          read_tile(json["macro_tile"]),
          json.has("mi") ? std::optional(kernel_in(json)) : std::nullopt,
          json.number_at("gflops"),
          json.has("rank") ? std::optional(json["rank"].small_integer()) : std::nullopt,
          json.text_at("unranked_because")};
}

TuningResults::Library read_library(Json json) {
  return {json["path"].text(),
          json["architecture"].text(),
          static_cast<int>(json.integer_at("compute_units")),
          json["problem_type"].text(),
          json.text_at("library_type"),
          json["solutions"].integer(),
          json.list_at("winners", read_winner)};
}

TuningResults::Comparison read_file_comparison(Json json) {
  const auto read_change = [](Json one) {
    return TuningResults::Change{read_winner(one["before"]), read_winner(one["after"]),
                                 one.number_at("speedup")};
  };
  return {json.list_at("sizes", read_change), json["same_tile"].integer(),
          json["only_before"].integer(), json["only_after"].integer(), json.number_at("speedup")};
}

KernelVerdicts::Row read_verdict(Json json) {
  return {json["line"].integer(),
          json.text_at("problem_type"),
          kernel_in(json),
          json.flag_at("one_lds_buffer"),
          json["accepted"].flag(),
          json.text_at("fault"),
          json["lds_bytes"].small_integer(),
          json["registers"].small_integer(),
          json["writable"].flag(),
          json.text_at("adjustments")};
}

}  // namespace

TensileResult read_tensile_plan(const JsonView& json) {
  TuningPlan plan{.architecture = json["architecture"].text(),
                  .compute_units = json["compute_units"].small_integer(),
                  .chiplets = json["chiplets"].small_integer(),
                  .target = json["target"].text(),
                  .is_genetic = json.flag_at("genetic"),
                  .is_explained = json.has("term_names"),
                  .term_names = json.texts_at("term_names"),
                  .problem_types = json.list_at("problem_types", read_problem_type),
                  .folder = json.text_at("folder"),
                  .files = json.texts_at("files"),
                  .warnings = json.texts_at("warnings")};
  const JsonView summary = json["summary"];
  plan.totals = {summary["kernels"].number(), summary["timings"].number(),
                 summary["unpruned_timings"].number(), summary["device_memory_bytes"].number()};
  const std::vector<std::string> types = names_of(plan.problem_types);
  plan.configs = json.list_at("configs", [&](Json one) {
    return TuningPlan::Config{one["name"].text(),
                              one["problem_type"].position_in(types),
                              one["sizes"].integer(),
                              one["matrix_instructions"].integer(),
                              one["kernels"].integer(),
                              one["unpruned_kernels"].number(),
                              one["device_memory_bytes"].number()};
  });
  const std::vector<std::string> configs = names_of(plan.configs);
  plan.sizes = json.list_at("sizes", [&](Json one) {
    plan.is_from_logs = one.has("time_share");
    return TuningPlan::Size{read_size(one["size"]),
                            one["problem_type"].position_in(types),
                            one["config"].position_in(configs),
                            one["calls"].integer(),
                            one.number_at("time_share").value_or(0),
                            one["device_memory_bytes"].number(),
                            one.list_at("candidates", read_tile_candidate),
                            one.list_at("removed", read_removal)};
  });
  plan.runs = json.list_at("runs", [&](Json one) {
    return TuningPlan::Run{configs[one["config"].position_in(configs)], one["node"].text(),
                           one["status"].position_in({"failed", "ok"}) == 1, one["log"].text(),
                           one.texts_at("logic_files")};
  });
  plan.projection = projection_in(json);
  plan.spread = spread_in(json);
  return plan;
}

TensileResult read_tensile_results(const JsonView& json) {
  TuningResults results{.libraries = json.list_at("libraries", read_library),
                        .warnings = json.texts_at("warnings")};
  if (const auto both = json.find("comparison")) results.comparison = read_file_comparison(*both);
  return results;
}

TensileResult read_tensile_check(const JsonView& json) {
  return KernelVerdicts{json.list_at("kernels", read_verdict)};
}

}  // namespace opgauge
