#pragma once

#include "app/tune.h"
#include "app/tune_journal.h"
#include "tune/finals.h"
#include "tune/space_file.h"

namespace opgauge {

/// What the searches of one request share, whatever they tune.
class TuneSession {
 public:
  /// One search of something that runs.
  struct Job {
    const tune::Space& space;
    std::function<std::unique_ptr<tune::LiveSubject>()> make_subject;

    /// What is tuned, in a way that holds on other machines and at other sizes.
    std::string family;

    /// The rest of what its times depend on, besides the machine, the sizes and its files.
    std::string identity;

    /// If it is known without trying: the implementation's own default, as a point or not.
    std::optional<std::optional<tune::Point>> own_default;
    std::optional<Settings> stored_winner;
  };

  /// Reads the request's files. Throws InputError.
  TuneSession(const TuneRequest& request, const TuneObserver& observer);

  const TuneRequest& request() const { return request_; }
  const TuneObserver& observer() const { return observer_; }
  const std::optional<tune::SpaceFile>& space_file() const { return space_file_; }
  TuneJournal& journal() { return journal_; }
  TuneResult& result() { return result_; }

  /// Call first. Throws InputError if the format cannot hold that many.
  void expect_runs(size_t count);

  /// Adds a run that has only the facts. Throws InputError if its metric cannot be told.
  TuneRun& add_run(const tune::Space& space, std::string op, std::string impl,
                   std::vector<TuneRun::Size> sizes);

  /// These fill in the last run, and throw Interrupted after Ctrl-C.
  void replay(const tune::Space& space, tune::Subject& subject);
  void measure(const Job& job);

  void show(std::string_view activity, double done) const;

  /// Call last.
  TuneResult finish();

 private:
  tune::SearchPlan plan_for(const tune::Space& space, tune::WarmStart& warm_start);
  void take_up_trials(const Job& job, tune::SearchPlan& plan, tune::WarmStart& warm_start);
  void resume_from_file(const tune::Space& space, tune::SearchPlan& plan) const;
  std::string search_key(const Job& job, const tune::SearchPlan& plan) const;
  std::optional<Finalist> default_entrant(const Job& job, const tune::SearchPlan& plan) const;

  const TuneRequest& request_;
  const TuneObserver& observer_;
  TuneJournal journal_;
  std::optional<tune::SpaceFile> space_file_;
  std::vector<std::pair<std::string, tune::Recording>> earlier_;  ///< With their files' names.
  std::optional<TuneResult> resumed_;
  TuneResult result_;
  size_t expected_runs_ = 1;
};

// The three kinds of request.
void tune_kernel(TuneSession& session);
void tune_command(TuneSession& session);
void tune_replay(TuneSession& session);

}  // namespace opgauge
