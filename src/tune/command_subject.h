#pragma once

#include <memory>

#include "model/tune_request.h"
#include "tune/subject.h"

namespace opgauge::tune {

/// Tunes the request's command. It has each parameter as a variable and in place of `{name}`, and
/// likewise each of a size's `facts`. What the reader should know goes to `warnings`. Throws
/// InputError.
std::unique_ptr<LiveSubject> make_command_subject(const TuneRequest& request, const Axes& axes,
                                                  std::vector<Settings> facts,
                                                  std::vector<std::string>& warnings);

}  // namespace opgauge::tune
