#include "app/contest.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "app/candidate_files.h"
#include "app/candidate_store.h"
#include "app/case_cache.h"
#include "app/jury.h"
#include "app/winners.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "measure/oracle.h"

namespace opgauge {
namespace {

constexpr size_t kFinalists = 5;
constexpr double kTimeoutsAllowed = 5;

/// Finalists that no case tells apart, or whose speed-ups are as close as a race's "same".
bool are_tied(const Candidate& ahead, const Candidate& behind, const std::vector<int>& places_ahead,
              const std::vector<int>& places_behind) {
  constexpr double kSame = 1.02;
  return places_ahead == places_behind || ahead.speedup() <= kSame * behind.speedup();
}

class Judging {
 public:
  Judging(const CompareRequest& request, const CompareObserver& observer)
      : request_(request),
        observer_(observer),
        files_(candidate_files(request)),
        bench_(request, observer,
               [this](const std::vector<std::string>& files) {
                 const std::scoped_lock lock(mutex_);
                 common_files_.insert(files.begin(), files.end());
               }),
        result_(bench_.result()),
        contest_(result_.contest.emplace()) {
    contest_.not_judged = files_.size();
  }

  CompareResult run() {
    try {
      observer_.on_progress("preparing", 0);
      Jury jury(bench_, request_);
      contest_.baselines = jury.baselines();
      CandidateStore store(store_folder(request_), terms(), common_files_, observer_.log);
      while (contest_.not_judged > 0) judge_batch(jury, store);
      jury.adjourn();
      // A finalist that falls makes room for the next.
      while (!request_.timing.check_only && !hold_final(jury, store)) result_.cases.clear();
    } catch (const Interrupted&) {
      result_.interrupted = true;
    } catch (const ReferenceFailure& failure) {
      result_.error = failure.what();
    }
    if (!request_.timing.check_only) rank();
    return result_;
  }

 private:
  std::string terms() {
    const CandidateOptions& options = request_.candidates;
    std::string text =
        fmt::format("{} {} {} {}", key_of_run(request_, result_.environment, bench_.python()),
                    request_.definition.reference, options.memory_bytes.value_or(0),
                    options.time.value_or(Seconds(0)).count());
    for (const Case& one : bench_.cases()) text += "\n" + one.title();
    return text;
  }

  /// Side by side, while nothing is being timed.
  std::vector<Entry> load(const Jury& jury, const std::vector<std::string>& files,
                          Seconds allowed) {
    std::vector<Entry> entries(files.size());
    const Turn turn = bench_.take_turn(Turn::Use::kPreparing);
    parallel_for(std::ssize(files), [&](int64_t i) { entries[i] = jury.load(files[i], allowed); });
    return entries;
  }

  void judge_batch(Jury& jury, CandidateStore& store) {
    const size_t first = contest_.candidates.size();
    const size_t count =
        std::min<size_t>(contest_.not_judged, 4UL * std::max(1, result_.environment.cores));
    std::vector<std::optional<Candidate>> known(count);
    std::vector<std::string> unknown;
    for (size_t i = 0; i < count; ++i) {
      if (request_.candidates.resumes) known[i] = store.find(files_[first + i]);
      if (!known[i]) unknown.push_back(files_[first + i]);
    }
    show("compiling and loading");
    std::vector<Entry> entries = load(
        jury, unknown,
        request_.candidates.time.value_or(kTimeoutsAllowed * setup_limit(request_.timing.timeout)));
    auto entry = entries.begin();
    for (std::optional<Candidate>& one : known) {
      if (!one) {
        show(entry->candidate.name());
        jury.judge(*entry);
        if (!entry->was_busy) store.keep(entry->candidate, *entry->files);
        one = (entry++)->candidate;
      }
      contest_.candidates.push_back(std::move(*one));
      --contest_.not_judged;
      observer_.on_candidate(result_);
    }
  }

  void show(const std::string& activity) const {
    const size_t done = contest_.candidates.size();
    observer_.on_progress(
        fmt::format("{} of {}: {}", std::min(done + 1, files_.size()), files_.size(), activity),
        static_cast<double>(done) / static_cast<double>(files_.size()));
  }

  std::vector<Candidate*> leaders() {
    std::vector<Candidate*> best;
    for (const Candidate* one : contest_.leaderboard())
      best.push_back(&contest_.candidates[one - contest_.candidates.data()]);
    return best;
  }

  /// The best of many rough times was probably lucky, so the leaders are measured anew and in full.
  /// False if one of them failed in that.
  bool hold_final(Jury& jury, CandidateStore& store) {
    std::vector<Candidate*> finalists = leaders();
    finalists.resize(std::min(finalists.size(), kFinalists));
    if (finalists.empty()) return true;
    std::vector<std::string> files(finalists.size());
    std::ranges::transform(finalists, files.begin(), &Candidate::file);
    const std::vector<Entry> entries = load(jury, files, std::chrono::days(365));
    for (size_t i = 0; i < bench_.cases().size(); ++i) {
      show("racing the best in " + bench_.cases()[i].title());
      const CaseResult& race = result_.cases.emplace_back(jury.race(i, entries));
      bool all_stand = true;
      for (size_t lane = 0; lane < finalists.size(); ++lane) {
        const ImplementationResult& outcome =
            race.results[race.results.size() - finalists.size() + lane];
        if (outcome.status == Status::kOk) continue;
        all_stand = false;
        finalists[lane]->fail(outcome.status, outcome.message, race.title());
        finalists[lane]->is_finalist = true;
        if (!outcome.was_busy) store.keep(*finalists[lane], *entries[lane].files);
      }
      if (!all_stand) return false;
    }
    take_final_scores(finalists);
    return true;
  }

  void take_final_scores(const std::vector<Candidate*>& finalists) {
    for (size_t lane = 0; lane < finalists.size(); ++lane) {
      Candidate& finalist = *finalists[lane];
      finalist.is_finalist = true;
      for (size_t i = 0; i < result_.cases.size(); ++i) {
        const std::vector<ImplementationResult>& results = result_.cases[i].results;
        const ImplementationResult& outcome = results[results.size() - finalists.size() + lane];
        if (outcome.timing) finalist.scores.at(i).time = outcome.timing->median;
        if (outcome.speedup) finalist.scores.at(i).speedup = outcome.speedup->estimate;
        places_[&finalist].push_back(outcome.rank.value_or(Rank{0}).place);
      }
    }
  }

  void rank() {
    const std::vector<Candidate*> board = leaders();
    for (size_t first = 0, end = 0; first < board.size(); first = end) {
      end = first + 1;
      while (end < board.size() && board[end]->is_finalist &&
             are_tied(*board[first], *board[end], places_[board[first]], places_[board[end]])) {
        ++end;
      }
      for (size_t i = first; i < end; ++i)
        board[i]->rank = Rank{static_cast<int>(first) + 1, end > first + 1};
    }
  }

  const CompareRequest& request_;
  const CompareObserver& observer_;
  std::vector<std::string> files_;
  std::mutex mutex_;
  std::set<std::string> common_files_;
  Workbench bench_;
  CompareResult& result_;
  Contest& contest_;
  std::map<const Candidate*, std::vector<int>> places_;  ///< Of each finalist, in each case.
};

}  // namespace

CompareResult hold_contest(const CompareRequest& request, const CompareObserver& observer) {
  return Judging(request, observer).run();
}

}  // namespace opgauge
