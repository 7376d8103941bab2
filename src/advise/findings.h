#pragma once

#include <map>
#include <string>
#include <vector>

#include "advise/sheet.h"
#include "advise/work/profile_work.h"
#include "model/analysis.h"

namespace opgauge {

/// Gathers what one rule finds on each device.
class RuleTally {
 public:
  RuleTally(const Clause& rule, const Rulebook& rulebook) : rule_(rule), rulebook_(rulebook) {}

  void add(Sheet& sheet);

  /// Adds a finding, or else an outcome, unless the rule is meant for none of the devices.
  /// `compute` is the time against which a gain is too small to mention.
  void report(Nanos compute, RaceCommands& command_for, Analysis& analysis) const;

 private:
  struct Concerned {
    Finding::Operator totals;
    double best_shapes = -1;  ///< What those that the evidence describes would recover.
    const Profile* profile = nullptr;
    const Task* example = nullptr;  ///< With those shapes.
  };

  void note_unknown(Sheet& sheet);
  void add_matches(Sheet& sheet, const std::vector<size_t>& rows);
  void describe(Sheet& sheet, const std::vector<size_t>& rows, Finding::Operator& about) const;

  const Clause& rule_;
  const Rulebook& rulebook_;
  bool applies_ = false;
  int64_t cannot_tell_ = 0;
  std::string to_collect_;
  std::string withheld_;
  std::vector<std::string> qualifications_;
  std::vector<std::string> devices_;
  std::map<std::string, Concerned, std::less<>> operators_;
};

}  // namespace opgauge
