#include "tune/command_subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/process.h"
#include "base/random.h"
#include "base/text.h"
#include "base/turns.h"
#include "base/wording.h"
#include "measure/standings.h"
#include "tune/printed_time.h"

namespace opgauge::tune {
namespace {

constexpr size_t kKeptOutput = 1 << 20;

/// A first time this near the best is repeated.
constexpr double kContender = 1.2;
constexpr size_t kRepeats = 3;

/// "${name}" is left to a shell, and so are braces that hold no name.
std::string substituted(const std::string& word, const Settings& values) {
  std::string result;
  for (size_t at = 0; at < word.size(); ++at) {
    const bool opens = word[at] == '{' && (at == 0 || word[at - 1] != '$');
    const size_t close = opens ? word.find('}', at) : std::string::npos;
    const std::string name = close != std::string::npos ? word.substr(at + 1, close - at - 1) : "";
    if (const auto value = values.find(name); value != values.end()) {
      result += value->second;
      at = close;
      continue;
    }
    std::vector<std::string> names;
    for (const auto& known : values) names.push_back(known.first);
    const bool is_word =
        std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    if (name.size() > 2 && is_word && nearest_name(name, names)) {
      throw InputError("in the command: " + unknown_name("parameter", name, names));
    }
    result += word[at];
  }
  return result;
}

std::string ending_of(const std::string& output) {
  constexpr size_t kShown = 1000;
  const std::string_view text = trim(output);
  if (text.empty()) return "";
  return ":\n" + valid_utf8(text.substr(text.size() - std::min(kShown, text.size())));
}

class CommandSubject : public LiveSubject {
 public:
  CommandSubject(const TuneRequest& request, const Axes& axes, std::vector<Settings> facts,
                 std::vector<std::string>& warnings)
      : request_(request),
        axes_(axes),
        facts_(std::move(facts)),
        warnings_(warnings),
        finder_(request.time_pattern),
        random_(request.problem.timing.seed) {}

  bool has_own_default() override { return false; }

  void resume(const TuneRun& run) override {
    for (const TuneTrial& trial : run.trials) note_time(trial.measurement);
  }

  Measurement measure(const Point& point) override {
    const Settings settings = axes_.settings_of(point);
    std::vector<std::vector<double>> samples(facts_.size());
    Measurement measurement{.times_ms = std::vector<double>(facts_.size())};
    try {
      for (size_t repeat = 0; repeat < kRepeats && !measurement.dropped; ++repeat) {
        for (size_t size = 0; size < facts_.size(); ++size) {
          samples[size].push_back(run_once(settings, facts_[size]));
          measurement.times_ms[size] = median(samples[size]);
        }
        measurement.dropped = repeat == 0 && measurement.time_ms() > kContender * best_ms_;
      }
    } catch (const Fault& fault) {
      return {fault.status(), fault.what()};
    }
    note_time(measurement);
    return measurement;
  }

  Seconds racing_cost(const Measurement& measurement) const override {
    return measurement.cost * kFirstLook / (measurement.dropped ? 1 : kRepeats);
  }

  std::vector<CaseResult> race(std::span<const Finalist> entrants, Seconds max_time) override {
    std::vector<CaseResult> results;
    results.reserve(facts_.size());
    for (const Settings& facts : facts_) results.push_back(race_at(facts, entrants, max_time));
    return results;
  }

 private:
  void note_time(const Measurement& measurement) {
    best_ms_ = std::min(best_ms_, measurement.time_ms().value_or(HUGE_VAL));
  }

  /// Returns milliseconds. Throws a Fault.
  double run_once(const Settings& settings, const Settings& facts) {
    Command command{.environment = settings};
    command.environment.insert(facts.begin(), facts.end());
    for (const std::string& word : request_.command) {
      command.arguments.push_back(substituted(word, command.environment));
    }
    // It runs in our turn, and an opgauge inside it would wait for us for ever.
    command.environment[kLockVariable] = kNoLocks;
    const Seconds limit = request_.problem.timing.timeout;
    try {
      ChildProcess child(command, kKeptOutput);
      if (!child.wait_for_exit(monotonic_time() + limit)) {
        throw Fault(Status::kTimeout, fmt::format("did not finish within {:g} s", limit.count()));
      }
      if (child.succeeded()) return time_in(child.output());
      throw Fault(child.ending().starts_with("exited") ? Status::kFailed : Status::kCrashed,
                  child.ending() + ending_of(child.output()));
    } catch (const std::system_error& error) {
      throw Fault(Status::kFailed, error.what());
    }
  }

  double time_in(const std::string& output) {
    const std::vector<TimeFinder::Found> found = finder_.find(output);
    if (found.empty()) {
      throw Fault(Status::kFailed, "printed no time such as '1.25 ms'" + ending_of(output));
    }
    const std::string line = clipped(trim(found.back().line), 100);
    if (found.size() > 1 && request_.time_pattern.empty() && !std::exchange(has_warned_, true)) {
      warnings_.push_back(fmt::format(
          "The command prints several times; the last counts, as in '{}'. --time-pattern picks "
          "another.",
          line));
    }
    if (found.back().time_ms > 0) return found.back().time_ms;
    throw Fault(Status::kFailed, fmt::format("its time is no plain number above 0: '{}'", line));
  }

  /// Each run is a process of its own, and so a generation.
  CaseResult race_at(const Settings& facts, std::span<const Finalist> entrants, Seconds max_time) {
    CaseResult race{.results = std::vector<ImplementationResult>(entrants.size())};
    std::vector<Times> times(entrants.size());
    std::vector<size_t> order(entrants.size());
    std::iota(order.begin(), order.end(), 0);
    const Seconds deadline = monotonic_time() + max_time;
    for (int generations = 1, look = kFirstLook;; ++generations) {
      random_.shuffle(order);
      for (const size_t i : order) {
        try {
          if (race.results[i].status != Status::kOk) continue;
          times[i].push_back({run_once(entrants[i].parameters, facts) / 1e3});
        } catch (const Fault& fault) {
          race.results[i] = {.status = fault.status(), .message = fault.what()};
        }
      }
      const bool is_late = generations >= kFirstLook && monotonic_time() >= deadline;
      if (generations < look && !is_late) continue;
      if (judge(entrants, times, race) || is_late) return race;
      look = next_look(generations);
    }
  }

  /// Returns whether the race is settled.
  static bool judge(std::span<const Finalist> entrants, const std::vector<Times>& times,
                    CaseResult& race) {
    const Times* baseline = nullptr;
    for (size_t i = 0; i < entrants.size(); ++i) {
      ImplementationResult& result = race.results[i];
      if (result.status != Status::kOk) continue;
      std::vector<double> samples;
      for (const std::vector<double>& generation : times[i]) samples.push_back(generation[0]);
      result.timing = Timing{.median = Seconds(median(samples))};
      result.throughput = Throughput{};
      result.speedup = baseline != nullptr ? paired_speedup(times[i], *baseline) : Speedup{};
      if (baseline != nullptr) continue;
      baseline = &times[i];
      race.baseline = entrants[i].label;
    }
    return add_ranks([&](size_t i) -> const Times& { return times[i]; }, race) && is_decided(race);
  }

  const TuneRequest& request_;
  const Axes& axes_;
  std::vector<Settings> facts_;
  std::vector<std::string>& warnings_;
  TimeFinder finder_;
  Random random_;
  double best_ms_ = HUGE_VAL;
  bool has_warned_ = false;
};

}  // namespace

std::unique_ptr<LiveSubject> make_command_subject(const TuneRequest& request, const Axes& axes,
                                                  std::vector<Settings> facts,
                                                  std::vector<std::string>& warnings) {
  return std::make_unique<CommandSubject>(request, axes, std::move(facts), warnings);
}

}  // namespace opgauge::tune
