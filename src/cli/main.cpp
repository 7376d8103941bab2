#include <array>
#include <csignal>
#include <cstdio>

#include "base/error.h"
#include "base/interrupt.h"
#include "cli/parser.h"

namespace opgauge::cli {
namespace {

int report_error(const std::exception& error, int status) {
  std::fprintf(stderr, "opgauge: %s\n", error.what());
  return status;
}

int run(int argc, char** argv) {
  try {
    const std::array commands{compare_command(), list_command()};
    const Command* command = parse_command_line(commands, argc, argv);
    return command != nullptr ? command->run() : kExitDone;
  } catch (const InputError& error) {
    return report_error(error, kExitBadInput);
  } catch (const std::exception& error) {
    return report_error(error, kExitFault);
  }
}

}  // namespace
}  // namespace opgauge::cli

int main(int argc, char** argv) {
  opgauge::catch_interrupts();
  std::signal(SIGCHLD, SIG_DFL);  // If a parent left it ignored, workers could not be awaited.
  const int status = opgauge::cli::run(argc, argv);
  const int signal = opgauge::interrupt_signal();
  return signal != 0 ? 128 + signal : status;
}
