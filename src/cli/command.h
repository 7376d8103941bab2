#pragma once

#include <functional>
#include <string>
#include <vector>

namespace opgauge::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFault = 1;
inline constexpr int kExitBadInput = 2;

/// A command describes its options as data, so that only the parser sees the parsing library.
struct Option {
  enum class Kind : uint8_t { kFlag, kOnce, kRepeated, kPositional, kMayHaveValue };

  Kind kind;
  std::string name;
  std::string value_name;
  std::string help;

  /// Called with each value, in the order of the command's options. May throw InputError.
  std::function<void(const std::string&)> take;

  /// Called in its place if the option is not given.
  std::function<void()> otherwise = [] {};
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Option> options;
  std::function<int()> run;  ///< Returns the exit status.

  /// If set, it gets the words after the options, as they are. Beside a positional option, they
  /// must follow "--".
  std::function<void(std::vector<std::string>)> take_words;
};

Command analyze_command();
Command compare_command();
Command completion_command();
Command config_command();
Command diff_command();
Command export_command();
Command history_command();
Command init_command();
Command list_command();
Command manual_command();
Command merge_command();
Command profile_command();
Command report_command();
Command resolve_command();
Command rules_command();
Command serve_command();
Command tensile_command();
Command tune_command();

std::vector<Command> all_commands();

/// Parses the command line and runs it, and turns errors and signals into an exit status.
int run_program(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace opgauge::cli
