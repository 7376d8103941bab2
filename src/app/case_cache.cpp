#include "app/case_cache.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "app/compile.h"
#include "app/installation.h"
#include "app/problem_files.h"
#include "app/survey.h"
#include "app/winners.h"
#include "base/affinity.h"
#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "model/json.h"
#include "model/saved/saved_result.h"
#include "store/tuning_store.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

class Key {
 public:
  template <typename... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

  const std::string& text() const { return text_; }

 private:
  template <typename Value>
  void add_one(const std::optional<Value>& value) {
    value ? add(true, *value) : add(false);
  }

  template <typename Value>
  void add_one(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      add_one(static_cast<int>(value));
    } else {
      text_ += fmt::format("{}{}", value, '\0');
    }
  }

  std::string text_;
};

/// The bindings name every field, so that a new one cannot be forgotten.
void add_request(Key& key, const CompareRequest& request) {
  const auto& [operators, shapes, short_shapes, suites, from, dtypes, default_dtypes, definition,
               tolerance, implementations, default_parameters, instances, tuned, compile_flags,
               python, discovery, device, threads, timing, metric, gauges, profile, profiler,
               continue_on_error, retries, cache, time_limit, gate, candidates, shard, dry_run] =
      request;
  const auto& [reference, inputs, arguments, in_place, needs_files, passes, no_gradient] =
      definition;
  const auto& [cold_cache, timeout, max_time, seed, timer, least_calls, precision, check_only] =
      timing;
  const auto& [device_name, sync_each_call, pin_memory] = device;
  key.add(inputs, arguments, in_place, tolerance.relative, tolerance.absolute, default_parameters,
          instances, tuned, compile_flags, device_name, sync_each_call, pin_memory, cold_cache,
          timeout.count(), max_time.count(), seed, timer, least_calls, precision, metric,
          no_gradient, check_only, gauges.size(), from.is_given(),
          from.is_given() && operators.size() == 1);
  for (const Gauge gauge : gauges) key.add(gauge);
  for (const auto& [label, what, parameters, checkout] : implementations)
    key.add(label, what, parameters);
}

/// A kernel may read any variable. Only those that a shell changes by itself are left out.
std::vector<std::string> variables() {
  return environment_entries({"_=", "OLDPWD=", "SHLVL=", "SSH_", "TERM", "TMUX", "STY=", "WINDOW",
                              "COLUMNS=", "LINES=", "NO_COLOR=", "XDG_SESSION"},
                             false);
}

void add_machine(Key& key, const Environment& environment) {
  // The CPUs that are allowed: which of them a run takes depends on where it happened to start.
  key.add(host_name(), environment.system, environment.cpu, environment.isa, environment.cores,
          environment.threads, allowed_cpus(), environment.rocm, environment.cuda, environment.cann,
          variables(), fs::current_path().string());
  // The last two change when a library that was missing is installed.
  key.add(stamp_of("/proc/self/exe"), stamp_of(support_directory()), stamp_of("/etc/ld.so.cache"));
}

}  // namespace

std::string key_of_run(const CompareRequest& request, const Environment& environment,
                       const Python& python) {
  Key key;
  add_request(key, request);
  add_machine(key, environment);
  key.add(python.candidates());
  return key.text();
}

CaseCache::CaseCache(const CompareRequest& request, const Environment& environment,
                     const Python& python, const Discovery& discovery, Log log)
    : log_(std::move(log)), store_(log_, "going on without the cache") {
  if (!request.cache.enabled || request.profile || request.gate.slowdown) return;
  Key key;
  store_.open(store_folder(request), request.cache.expiration);
  if (request.tuned)
    store_.use([&](ResultCache&) { key.add(TuningStore::stamp_in(store_folder(request))); });
  key.add(key_of_run(request, environment, python));
  for (const Discovery::Backend& backend : discovery.backends()) {
    key.add(backend.name, backend.files);
    note_files(backend.files);
  }
  run_key_ = digest_of(key.text());
}

std::optional<CaseResult> CaseCache::find(const Case& one, Environment& environment) {
  std::optional<ResultCache::Entry> entry;
  store_.use([&](ResultCache& store) { entry = store.find(key_of(one)); });
  if (!entry) return std::nullopt;
  CompareResult stored;
  try {
    stored = comparison_from_json(entry->document);
    stored.cases.at(0).cache_age = entry->age;
  } catch (const std::exception&) {
    return std::nullopt;  // A damaged entry is measured again, and replaced.
  }
  Environment& then = stored.environment;
  environment.libraries.merge(then.libraries);
  for (const auto field :
       {&Environment::source_compiler, &Environment::python, &Environment::device_name}) {
    if (then.*field) environment.*field = then.*field;
  }
  return std::move(stored.cases.front());
}

void CaseCache::note_files(const std::vector<std::string>& files) {
  const std::scoped_lock lock(mutex_);
  if (!store_.is_open()) return;
  for (const std::string& file : files) {
    if (!is_compiled_plugin(file)) files_.insert(file);
  }
}

void CaseCache::keep(const Case& one, const CaseResult& result, const Environment& environment) {
  if (result.has_fault() || !result.baseline) return;
  store_.use([&](ResultCache& store) {
    if (store.put(key_of(one), to_json({.environment = environment, .cases = {result}}), files_))
      return;
    log_(LogLevel::kInfo, "not cached: a file that it loaded was written during the run");
  });
}

std::string CaseCache::key_of(const Case& one) const {
  Key key;
  key.add(run_key_, one.op, one.shape, one.dtype, one.pass, one.reference,
          submission_beside(one.reference));
  return key.text();
}

}  // namespace opgauge
