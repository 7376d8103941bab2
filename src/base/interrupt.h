#pragma once

#include <exception>

#include "base/clock.h"

namespace opgauge {

/// Thrown at the next safe point after Ctrl-C, so that destructors clean up.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// From now on SIGINT, SIGTERM and SIGHUP ask for a stop instead of killing the process.
void catch_interrupts();

/// The signal that asked for a stop, or 0.
int interrupt_signal();

void throw_if_interrupted();

/// Throws Interrupted on Ctrl-C.
void sleep_for(Seconds duration);

}  // namespace opgauge
