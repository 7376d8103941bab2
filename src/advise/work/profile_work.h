#pragma once

#include "advise/work/units.h"
#include "model/projection.h"
#include "profile/capture.h"

namespace opgauge {

/// All the compute of a capture: a row for each case that stands for some of it, and the rest as
/// uncovered. Throws InputError if there is no such case.
Projection work_of(const Capture& capture);

/// Gives the command line that races the operator behind a task; nothing if there is none.
class RaceCommands {
 public:
  explicit RaceCommands(const Capture& capture) : path_(capture.path) {}

  std::string operator()(const Profile& profile, const Task& task);

 private:
  std::string path_;
  std::map<const Profile*, Units> units_;
};

}  // namespace opgauge
