#include <csignal>
#include <cstdio>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/parser.h"
#include "cli/terminal.h"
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

int run(const std::vector<Command>& commands, int argc, char** argv) {
  try {
    const Command* command = parse_command_line(commands, argc, argv);
    return command != nullptr ? command->run() : kExitDone;
  } catch (const InputError& error) {
    return report_error(error, kExitBadInput);
  } catch (const std::bad_alloc&) {
    return report_error(std::runtime_error("ran out of memory"), kExitFault);
  } catch (const std::exception& error) {
    return report_error(error, kExitFault);
  }
}

}  // namespace

int run_program(const std::vector<Command>& commands, int argc, char** argv) {
  attach_to_caller();
  catch_interrupts();
  std::signal(SIGCHLD, SIG_DFL);  // If a parent left it ignored, workers could not be awaited.
  const int status = run(commands, argc, argv);
  return interrupt_signal() != 0 ? 128 + interrupt_signal() : status;
}

}  // namespace opgauge::cli
