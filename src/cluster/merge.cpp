#include "cluster/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "measure/totals.h"

namespace opgauge {
namespace {

template <typename Result>
Result* as(SavedResult& saved) {
  if constexpr (std::is_same_v<Result, TuningPlan>) {
    return std::get_if<TuningPlan>(std::get_if<TensileResult>(&saved));
  } else {
    return std::get_if<Result>(&saved);
  }
}

template <typename Item>
void add_new(std::vector<Item>& list, const std::vector<Item>& more) {
  for (const Item& item : more) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

/// In the order of their numbers.
template <typename Result>
std::vector<Result> whole_set(std::vector<ShardFile>& files) {
  std::map<int64_t, ShardFile*> by_index;
  std::optional<ShardMark> first;
  for (ShardFile& file : files) {
    const Result* result = as<Result>(file.result);
    const std::optional<ShardMark> mark = result != nullptr ? result->spread.mark : std::nullopt;
    if (result != nullptr && !mark)
      throw InputError(file.name + " is no shard; --shard I/N makes one");
    if (!first) first = mark;
    if (!mark || !first || mark->run != first->run || mark->shard.count != first->shard.count)
      throw InputError(
          fmt::format("{} and {} are shards of different runs", files[0].name, file.name));
    if (const auto [other, is_new] = by_index.emplace(mark->shard.index, &file); !is_new) {
      throw InputError(fmt::format("{} and {} are both shard {}", other->second->name, file.name,
                                   mark->shard.index + 1));
    }
  }
  const int64_t count = first.value_or(ShardMark()).shard.count;
  std::vector<int64_t> missing;
  std::vector<Result> results;
  for (int64_t index = 0; index < count; ++index) {
    if (by_index.contains(index)) {
      results.push_back(std::move(*as<Result>(by_index[index]->result)));
    } else {
      missing.push_back(index + 1);
    }
  }
  if (missing.empty()) return results;
  throw InputError(fmt::format("of {}, these are missing: {}", count_text(count, "shard"),
                               clipped(join(numerals_of(missing), ", "), 200)));
}

/// A library that only some shards needed is no difference; one in two versions is.
void note_libraries(std::vector<CompareResult>& shards) {
  std::map<std::string, std::set<std::string>> versions;
  for (const CompareResult& one : shards) {
    for (const auto& [name, version] : one.environment.libraries) versions[name].insert(version);
  }
  for (CompareResult& one : shards) {
    for (const auto& [name, version] : one.environment.libraries) {
      if (versions[name].size() > 1) one.spread.nodes.at(0).machine += fmt::format(", {}", version);
    }
  }
}

void take_rows(const std::optional<Projection>& shard, std::optional<Projection>& whole) {
  if (!shard || !whole) return;
  for (size_t i = 0; i < std::min(shard->rows.size(), whole->rows.size()); ++i) {
    if (shard->rows[i].winner || !shard->rows[i].obstacle.empty()) whole->rows[i] = shard->rows[i];
  }
}

void join_into(CompareResult& whole, std::vector<CompareResult>& shards) {
  std::map<int64_t, std::pair<int64_t, CaseResult>> by_place;
  whole.cases_not_run = 0;
  for (CompareResult& one : shards) {
    const ShardMark mark = one.spread.mark.value_or(ShardMark());
    if (mark.places.size() != one.cases.size())
      throw InputError(
          fmt::format("shard {} does not have the cases that it lists", mark.shard.index + 1));
    for (size_t i = 0; i < one.cases.size(); ++i) {
      one.cases[i].node = one.spread.nodes[0].name;
      by_place[mark.places[i]] = {mark.in_total[i], std::move(one.cases[i])};
    }
    whole.cases_not_run += one.cases_not_run;
    whole.interrupted |= one.interrupted;
    if (!whole.error) whole.error = one.error;
    whole.environment.libraries.merge(one.environment.libraries);
    for (const auto field : {&Environment::source_compiler, &Environment::python}) {
      if (one.environment.*field) whole.environment.*field = one.environment.*field;
    }
    take_rows(one.projection, whole.projection);
  }
  std::vector<int64_t> in_total;
  whole.cases.clear();
  for (auto& [place, entry] : by_place) {
    in_total.push_back(entry.first);
    whole.cases.push_back(std::move(entry.second));
  }
  sum_up(whole, in_total);
  if (!unlike_nodes_warning(whole.spread.nodes).empty()) whole.totals.clear();
}

void join_runs(TuneRun& whole, const std::vector<const TuneRun*>& parts) {
  std::set<Configuration> known;
  whole.trials.clear();
  whole.best.reset();
  for (const TuneRun* part : parts) {
    for (const TuneTrial& trial : part->trials) {
      if (!known.insert(trial.configuration).second) continue;
      const auto time = trial.measurement.time_ms();
      if (time && (!whole.best || time < whole.best_measurement().time_ms()))
        whole.best = whole.trials.size();
      whole.trials.push_back(trial);
    }
    if (part->stop != StopReason::kExhausted) whole.stop = part->stop;
    whole.total_time = std::max(whole.total_time, part->total_time);
    add_new(whole.warnings, part->warnings);
  }
}

void join_into(TuneResult& whole, std::vector<TuneResult>& shards) {
  for (const TuneResult& one : shards) {
    whole.interrupted |= one.interrupted;
    if (!whole.error) whole.error = one.error;
    if (!std::ranges::equal(one.runs, whole.runs, {}, search_name, search_name))
      throw InputError("the shards do not hold the same searches");
  }
  for (size_t i = 0; i < whole.runs.size(); ++i) {
    std::vector<const TuneRun*> parts;
    parts.reserve(shards.size());
    for (const TuneResult& one : shards) parts.push_back(&one.runs[i]);
    join_runs(whole.runs[i], parts);
  }
  whole.warnings.emplace_back(
      "No final race has been held: give the same tune command --resume with this result, and "
      "--finals-only.");
}

void join_into(TuningPlan& whole, std::vector<TuningPlan>& shards) {
  std::set<std::string> files;
  whole.runs.clear();
  for (const TuningPlan& one : shards) {
    files.insert(one.files.begin(), one.files.end());
    whole.runs.insert(whole.runs.end(), one.runs.begin(), one.runs.end());
  }
  whole.files = {files.begin(), files.end()};
  std::map<std::string, size_t> places;
  for (const TuningPlan::Config& config : whole.configs) places.emplace(config.name, places.size());
  std::ranges::sort(whole.runs, {}, [&](const TuningPlan::Run& run) { return places[run.config]; });
}

template <typename Result>
Result merged(std::vector<ShardFile>& files, bool allows_unlike) {
  std::vector<Result> shards = whole_set<Result>(files);
  if constexpr (std::is_same_v<Result, CompareResult>) note_libraries(shards);
  Result whole = shards.front();
  whole.spread = {};
  std::vector<Node> nodes;
  for (const Result& one : shards) {
    nodes.push_back(one.spread.nodes.at(0));
    add_new(whole.warnings, one.warnings);
  }
  join_nodes(whole.spread.nodes, nodes, allows_unlike);
  if (const std::string unlike = unlike_nodes_warning(nodes); !unlike.empty())
    whole.warnings.insert(whole.warnings.begin(), unlike);
  join_into(whole, shards);
  return whole;
}

}  // namespace

SavedResult merge_shards(std::vector<ShardFile> files, bool allows_unlike) {
  SavedResult& first = files.at(0).result;
  if (as<CompareResult>(first) != nullptr) return merged<CompareResult>(files, allows_unlike);
  if (as<TuneResult>(first) != nullptr) return merged<TuneResult>(files, allows_unlike);
  if (as<TuningPlan>(first) != nullptr)
    return TensileResult(merged<TuningPlan>(files, allows_unlike));
  throw InputError(files[0].name + " is no shard of compare, tune or tensile");
}

void join_nodes(std::vector<Node>& nodes, const std::vector<Node>& more, bool allows_unlike) {
  add_new(nodes, more);
  const std::string unlike = unlike_nodes_warning(nodes);
  if (unlike.empty() || allows_unlike) return;
  throw InputError(unlike + "\nAsk for one kind of node, or take these with --allow-unlike.");
}

std::string unlike_nodes_warning(const std::vector<Node>& nodes) {
  std::map<std::string, std::vector<std::string>> by_machine;
  for (const Node& node : nodes) add_new(by_machine[node.machine], {node.name});
  if (by_machine.size() < 2) return "";
  std::vector<std::string> kinds;
  kinds.reserve(by_machine.size());
  for (const auto& [machine, names] : by_machine)
    kinds.push_back(fmt::format("{} ({})", clipped(join(names, ", "), 80), machine));
  return "The nodes are not alike, so their times do not compare: " + join_with_and(kinds) + ".";
}

std::string search_name(const TuneRun& run) {
  std::string name = fmt::format("{}\n{:.6g}\n", run.op, run.combinations);
  for (const TuneRun::Size& size : run.sizes) {
    if (!size.shape.empty() || !size.dtype.empty())
      name += fmt::format("{} {}\n", size.shape, size.dtype);
  }
  for (const Parameter& one : run.parameters)
    name += fmt::format("{} {}\n", one.name, one.values.size());
  return name;
}

}  // namespace opgauge
