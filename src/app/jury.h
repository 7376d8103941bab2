#pragma once

#include <deque>
#include <map>
#include <set>

#include "app/workbench.h"
#include "measure/screening.h"

namespace opgauge {

/// A candidate that has been compiled and loaded.
struct Entry {
  Candidate candidate;
  std::map<std::string, Contender> contenders;  ///< By the reference of the cases that it is for.
  std::shared_ptr<std::set<std::string>> files = std::make_shared<std::set<std::string>>();
  bool was_busy = false;
};

/// Keeps each case's inputs, right outputs and baseline ready, and judges candidates against them.
class Jury {
 public:
  /// Throws InputError if the cases do not suit a contest, or if one has no baseline.
  Jury(Workbench& bench, const CompareRequest& request);

  /// For any thread. The caller holds a turn.
  Entry load(const std::string& file, Seconds allowed) const;

  /// Case by case, up to the first that it fails. Throws Interrupted and ReferenceFailure.
  void judge(Entry& entry);

  /// Frees what `judge` needs.
  void adjourn();

  /// The baselines, and after them the entries, in a full race of one case.
  CaseResult race(size_t case_index, const std::vector<Entry>& entries);

  /// Their labels, each once.
  std::vector<std::string> baselines() const;

 private:
  struct Stage {
    Stage(const Case& given, Exam made) : one(given), exam(std::move(made)) {}

    const Case& one;
    Exam exam;
    RaceSettings settings;
    std::optional<Screening> screening;
    std::vector<Contender> baselines;
  };

  void choose_baselines(Stage& stage, Screening& screening);
  Screening::Outcome try_out(const Stage& stage, Screening& screening, const Contender& contender);

  Workbench& bench_;
  const CompareRequest& request_;
  int64_t memory_bytes_;
  std::deque<Stage> stages_;
};

}  // namespace opgauge
