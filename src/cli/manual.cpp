#include "cli/output.h"

namespace opgauge::cli {
namespace {

/// A line of text that roff takes for nothing else.
std::string roff(const std::string& text) {
  std::string line = "\\&";
  for (const char c : text) line += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return line + "\n";
}

std::string section_of(const Command& command) {
  std::string text = ".SS " + command.name + "\n" + roff(command.summary + ".");
  for (const Option& option : command.options) {
    text += ".TP\n.B " + roff(std::string(trim(option.name + " " + option.value_name))) +
            roff(option.help);
  }
  if (command.examples.empty()) return text;
  text += ".PP\n.nf\n";
  for (const std::string& line : lines_of(command.examples)) text += roff(line);
  return text + ".fi\n";
}

int print_manual() {
  std::string text = ".TH OPGAUGE 1 \"\" \"opgauge " OPGAUGE_VERSION R"("
.SH NAME
opgauge \- find, prove and tune fast tensor operators
.SH SYNOPSIS
.B opgauge
.I command
.RI [ options ]
.SH COMMANDS
)";
  for (const Command& command : all_commands()) text += section_of(command);
  Destination().write_final(text + R"(.SH EXIT STATUS
0 when done; 1 if an implementation was wrong or failed, or a gate tripped; 2 for bad input or usage.
.SH FILES
.TP
.B opgauge.yaml
Settings, if it is in the working directory.
.TP
.B ~/.cache/opgauge
Compiled kernels, cached results and tuning.
.TP
.B ~/.local/share/opgauge
The history, and the server's jobs.
.SH SEE ALSO
The manual in share/doc/opgauge.
)");
  return kExitDone;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .examples = "Example:\n  opgauge manual | man -l -",
          .run = print_manual};
}

}  // namespace opgauge::cli
