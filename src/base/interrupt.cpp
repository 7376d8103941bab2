#include "base/interrupt.h"

#include <atomic>
#include <csignal>

namespace opgauge {
namespace {

std::atomic<int> received_signal{0};

void note_signal(int number) { received_signal = number; }

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = note_signal;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

int interrupt_signal() { return received_signal; }

void throw_if_interrupted() {
  if (received_signal != 0) throw Interrupted();
}

}  // namespace opgauge
