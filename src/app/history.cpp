#include "app/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/installation.h"
#include "app/survey.h"
#include "base/document.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"
#include "base/wording.h"
#include "model/json.h"
#include "model/tune_json.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/tune_parts.h"
#include "store/history_store.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;
using Entries = std::vector<HistoryStore::Entry>;

constexpr const char* kVariable = "OPGAUGE_HISTORY_DIR";
constexpr int64_t kMostResultBytes = int64_t{512} << 20;

bool is_turned_off() { return environment_variable(kVariable) == "none"; }

std::string machine_of(const Environment& environment) {
  return fmt::format("{} ({}{})", host_name(), environment.cpu,
                     environment.device_name ? ", " + *environment.device_name : "");
}

std::string current_commit() {
  constexpr std::string_view kLead = "# branch.oid ";
  CommandResult status;
  try {
    status = run_command({{"git", "--no-optional-locks", "status", "--porcelain=v2", "--branch",
                           "--no-ahead-behind", "--untracked-files=no"}},
                         Seconds(5));
  } catch (const Interrupted&) {
    return "";
  }
  std::string commit;
  bool has_changes = false;
  for (const std::string& line : lines_of(status.succeeded ? status.output : "")) {
    if (line.starts_with(kLead) && !line.ends_with(')')) commit = line.substr(kLead.size(), 10);
    if (line.find(' ') == 1 && line[0] != '#') has_changes = true;
  }
  return commit.empty() || !has_changes ? commit : commit + "+";
}

std::optional<int64_t> keep(PastRun run, const std::string& document, const Entries& entries,
                            const Log& log) {
  try {
    run.commit = current_commit();
    return HistoryStore(data_directory()).add(run, document, entries);
  } catch (const std::runtime_error& error) {
    log(LogLevel::kWarning, fmt::format("this run is not in the history: {}", error.what()));
    return std::nullopt;
  }
}

std::string conditions_of(const Environment& environment, const std::string& settings) {
  return fmt::format("{}, {}, {}", environment.device, count_text(environment.threads, "thread"),
                     settings);
}

void add_entries(const CaseResult& one, const std::string& conditions, Entries& entries) {
  for (const ImplementationResult& entry : one.results) {
    if (!entry.timing && !is_fault(entry.status)) continue;
    HistoryPoint point{.status = std::string(name_of(entry.status))};
    if (entry.timing) {
      point.time_ms = entry.timing->median.count() * 1e3;
      point.p25_ms = entry.timing->p25.count() * 1e3;
      point.p75_ms = entry.timing->p75.count() * 1e3;
    }
    entries.emplace_back(SeriesKey{one.op, one.shape, one.dtype, std::string(name_of(one.pass)),
                                   entry.impl, "", conditions},
                         point);
  }
}

void add_warnings(History& history) {
  std::set<std::string> machines;
  for (const PastRun& run : history.runs) machines.insert(run.machine);
  if (machines.size() > 1) {
    history.warnings.push_back(fmt::format(
        "These runs are from {} machines, whose times are kept apart and do not compare: {}.",
        machines.size(), clipped(join({machines.begin(), machines.end()}, "; "), 400)));
  }
  if (std::ranges::any_of(history.series, [](const auto& one) { return one.points.size() > 1; })) {
    history.warnings.emplace_back(
        "Separate runs are not paired, so noise may pass for a change; --impl git:REF:FILE proves "
        "one.");
  }
}

template <typename Read>
auto from_store(const Read& read) {
  if (is_turned_off())
    throw InputError(fmt::format("no history is kept, as {} is none", kVariable));
  try {
    const fs::path folder = data_directory();
    if (!HistoryStore::exists_in(folder)) return decltype(read(std::declval<HistoryStore&>()))();
    HistoryStore store(folder);
    return read(store);
  } catch (const StoreError& error) {
    throw InputError(error.what());
  }
}

SavedResult parse(const std::string& document, const std::string& origin) {
  try {
    return result_from_json(document);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

}  // namespace

fs::path data_directory() {
  if (const auto chosen = environment_variable(kVariable); chosen && !is_turned_off())
    return fs::absolute(*chosen);
  const auto home = environment_variable("HOME");
  const auto data = environment_variable("XDG_DATA_HOME");
  if (data || home) {
    fs::path usual = fs::absolute(data.value_or(home.value_or("") + "/.local/share")) / "opgauge";
    std::error_code error;
    if (fs::create_directories(usual, error) || !error) return usual;
  }
  return cache_directory();
}

std::optional<int64_t> keep_in_history(const CompareResult& result, const Log& log) {
  if (is_turned_off() || (result.cases.empty() && !result.contest)) return std::nullopt;
  const Environment& environment = result.environment;
  const std::string conditions = conditions_of(environment, settings_text(result, false));
  Entries entries;
  for (const CaseResult& one : result.cases) {
    // A cached time belongs to the run that measured it.
    if (!one.cache_age) add_entries(one, conditions, entries);
  }
  return keep({0, environment.date, "compare", machine_of(environment), "", operators_text(result),
               answer(result)},
              to_json(result), entries, log);
}

std::optional<int64_t> keep_in_history(const TuneResult& result, const Log& log) {
  const bool has_trials =
      std::ranges::any_of(result.runs, [](const TuneRun& run) { return !run.trials.empty(); });
  if (is_turned_off() || !result.environment || !has_trials) return std::nullopt;
  const Environment& environment = *result.environment;
  Entries entries;
  for (const TuneRun& run : result.runs) {
    const Finalist* best = run.finalist_for(run.best);
    if (best == nullptr) continue;
    for (size_t i = 0; i < std::min(run.sizes.size(), best->measurement.times_ms.size()); ++i) {
      const double time = best->measurement.times_ms[i];
      entries.emplace_back(SeriesKey{run.op, run.sizes[i].shape, run.sizes[i].dtype, "", run.impl,
                                     "", conditions_of(environment, "the winner of tune")},
                           HistoryPoint{0, "", "", "ok", time, time, time});
    }
  }
  return keep({0, environment.date, "tune", machine_of(environment), "", operators_text(result),
               answer(result)},
              to_json(result), entries, log);
}

History read_history(const HistoryRequest& request) {
  if (request.op.empty() && !(request.shape + request.dtype + request.impl).empty())
    throw InputError("name an operator to choose by shape, type or implementation");
  History history = from_store([&](HistoryStore& store) {
    History found = store.find(request);
    const auto others = found.runs.empty() ? store.latest_cases(6) : std::vector<std::string>();
    if (!others.empty())
      found.warnings.push_back("The latest cases are " + join_with_and(others) + ".");
    return found;
  });
  history.op = request.op;
  add_warnings(history);
  return history;
}

SavedResult read_past_run(int64_t id) {
  const auto document = from_store([&](HistoryStore& store) { return store.document_of(id); });
  if (!document) throw InputError(fmt::format("the history has no run {}", id));
  return parse(*document, fmt::format("run {}", id));
}

SavedResult read_saved_result(const fs::path& file) {
  return parse(read_document(file, kMostResultBytes), file.string());
}

}  // namespace opgauge
