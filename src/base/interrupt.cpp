#include "base/interrupt.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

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

void sleep_for(Seconds duration) {
  const Seconds end = monotonic_time() + duration;
  while (monotonic_time() < end) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::min(end - monotonic_time(), Seconds(0.05)));
  }
}

}  // namespace opgauge
