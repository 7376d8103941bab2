#pragma once

#include <memory>

#include "base/log.h"
#include "base/turns.h"
#include "tune/subject.h"

namespace opgauge {

/// Tells the log, and the progress line, if it has to wait.
Turn take_turn(const std::string& device, Turn::Use use, const Log& log,
               const std::function<void(std::string_view, double)>& on_progress);

using TurnSource = std::function<Turn(Turn::Use)>;

/// The subject, taking a turn for each step.
std::unique_ptr<tune::LiveSubject> taking_turns(TurnSource turn,
                                                std::unique_ptr<tune::LiveSubject> subject);

}  // namespace opgauge
