#include "advise/rulebook.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

constexpr size_t kDeepest = 100;

/// The columns of msprof's tables may be named without a '$', as its own conditions do.
const std::vector<std::string>& ascend_columns() {
  static const auto columns = [] {
    std::vector<std::string> names =
        split("aicore_time aiv_time mix_block_dim model_id task_id context_id", ' ');
    for (const std::string core : {"", "aic_", "aiv_"}) {
      for (const std::string& unit : split("vec mac scalar mte1 mte2 mte3 fixpipe", ' ')) {
        for (const char* measure : {"_time", "_ratio", "_exe_time", "_exe_ratio"}) {
          names.push_back(core + unit + measure);
        }
      }
      for (const std::string& other : split(
               "total_cycles icache_miss_rate cube_fops vector_fops mac_fp16_ratio mac_int8_ratio "
               "vec_fp32_ratio vec_fp16_ratio vec_int32_ratio vec_misc_ratio vec_bank_cflt_ratio "
               "vec_bankgroup_cflt_ratio vec_resc_cflt_ratio",
               ' ')) {
        names.push_back(core + other);
      }
    }
    return names;
  }();
  return columns;
}

}  // namespace

Sentence::Sentence(std::string_view text) : source(text) {
  while (!text.empty()) {
    const size_t open = std::min(text.size(), text.find('{'));
    Part& part = parts.emplace_back(Part{std::string(text.substr(0, open))});
    if (open == text.size()) return;
    const size_t close = text.find('}', open);
    if (close == std::string_view::npos) throw InputError("a '{' is never closed");
    const std::vector<std::string> words = split(text.substr(open + 1, close - open - 1), ':');
    part.field = words[0];
    if (words.size() > 1) part.style = words[1];
    if (part.field.empty()) throw InputError("a pair of braces names no field");
    if (words.size() > 1) position_of("style", part.style, {"%", "time", "bytes"});
    text.remove_prefix(close + 1);
  }
}

std::vector<std::string> Clause::names() const {
  std::vector<std::string> all = expression.names();
  for (const auto* other : {&measure, &recoverable}) {
    if (!*other) continue;
    for (std::string& name : (*other)->names()) all.push_back(std::move(name));
  }
  return all;
}

Rulebook::Rulebook(const std::vector<std::string>& files) {
  for (const std::string& file : files) read_rule_file(file, clauses_);
  for (size_t i = 0; i < clauses_.size(); ++i) positions_[clauses_[i].id] = i;
  const auto note_counter = [&](const std::string& name) {
    if (name.empty() || find(name) != nullptr || find_builtin(name) != nullptr) return;
    counters_.insert(field_name(name));
  };
  for (const Clause& clause : clauses_) {
    try {
      check(clause);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}: {}", clause.place, clause.id, error.what()));
    }
    for (const std::string& name : clause.names()) note_counter(name);
    for (const Sentence::Part& part : clause.evidence.parts) note_counter(part.field);
  }
  std::vector<std::string> path;
  for (const Clause& clause : clauses_) trace(clause, path);
}

const Clause* Rulebook::find(const std::string& name) const {
  const auto found = positions_.find(name);
  return found != positions_.end() ? &clauses_[found->second] : nullptr;
}

const BuiltinField* Rulebook::find_builtin(const std::string& name) {
  const auto fields = builtin_fields();
  const auto found = std::ranges::find(fields, name, &BuiltinField::name);
  return found != fields.end() ? &*found : nullptr;
}

void Rulebook::check(const Clause& clause) const {
  if (find_builtin(clause.id) != nullptr) throw InputError("that is a built-in field's name");
  std::vector<std::string> names = clause.names();
  for (const Sentence::Part& part : clause.evidence.parts) {
    if (!part.field.empty()) names.push_back(part.field);
  }
  for (const std::string& name : names) {
    if (name.starts_with('$') || find(name) != nullptr || find_builtin(name) != nullptr ||
        std::ranges::count(ascend_columns(), name) > 0) {
      continue;
    }
    std::vector<std::string> known = names_of(builtin_fields());
    for (const Clause& other : clauses_) known.push_back(other.id);
    known.insert(known.end(), ascend_columns().begin(), ascend_columns().end());
    const auto nearest = nearest_name(name, known);
    throw InputError(fmt::format(
        "unknown field or condition '{}'; {}`opgauge rules --all` lists them, and ${} is a "
        "profile's own column",
        name, nearest ? fmt::format("did you mean '{}'? ", *nearest) : "", name));
  }
  const auto is_text = [](const std::string& name) {
    const BuiltinField* field = find_builtin(name);
    return field != nullptr && field->is_text;
  };
  clause.expression.check_types(is_text);
  if (clause.recoverable) clause.recoverable->check_types(is_text);
  if (clause.measure) clause.measure->check_types(is_text);
}

// NOLINTNEXTLINE(misc-no-recursion): kDeepest bounds it.
void Rulebook::trace(const Clause& clause, std::vector<std::string>& path) {
  if (reach_.contains(clause.id)) return;
  if (const auto start = std::ranges::find(path, clause.id); start != path.end()) {
    // The definition that was read last is the one that closed the cycle.
    const auto latest = std::max_element(start, path.end(), [&](const auto& a, const auto& b) {
      return positions_.at(a) < positions_.at(b);
    });
    throw InputError(fmt::format("{}: these depend on each other in a cycle: {} -> {}",
                                 find(*latest)->place, join({start, path.end()}, " -> "),
                                 clause.id));
  }
  path.push_back(clause.id);
  std::set<std::string> reach;
  size_t depth = 1;
  for (const std::string& name : clause.names()) {
    reach.insert(name);
    const Clause* other = find(name);
    if (other == nullptr) continue;
    if (path.size() <= kDeepest) trace(*other, path);
    depth = std::max(depth, path.size() <= kDeepest ? depths_.at(name) + 1 : path.size());
    if (depth > kDeepest) {
      throw InputError(
          fmt::format("{}: definitions build on each other over {} deep", clause.place, kDeepest));
    }
    reach.insert(reach_.at(name).begin(), reach_.at(name).end());
  }
  path.pop_back();
  depths_[clause.id] = depth;
  reach_[clause.id] = std::move(reach);
}

uint8_t Rulebook::bases_of(const Clause& clause) const {
  uint8_t bases = kOnNothing;
  for (const std::string& name : reach_of(clause)) {
    if (const BuiltinField* field = find_builtin(name)) {
      bases |= field->bases;
    } else if (find(name) == nullptr &&
               (name.ends_with("_ratio") || name.ends_with("_time") || name.ends_with("_bound"))) {
      bases |= kOnCounters;
    }
  }
  return bases;
}

bool Rulebook::reads_counter(const std::string& field) const {
  return counters_.contains(field) || is_builtin_counter(field);
}

}  // namespace opgauge
