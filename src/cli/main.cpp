#include <array>
#include <csignal>
#include <cstdio>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/parser.h"
#include "report/grid.h"

namespace opgauge::cli {
namespace {

int report_error(const std::exception& error, int status) {
  // A message may quote a file, whose control characters must not reach the terminal.
  std::string text = "opgauge: ";
  for (const std::string& line : lines_of(error.what()))
    text += styled(line, Style::kPlain, false) + "\n";
  std::fputs(text.c_str(), stderr);
  return status;
}

int run(int argc, char** argv) {
  try {
    const std::array commands{compare_command(), tune_command(),    tensile_command(),
                              profile_command(), analyze_command(), diff_command(),
                              export_command(),  rules_command(),   list_command(),
                              init_command()};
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
