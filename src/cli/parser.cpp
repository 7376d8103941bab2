#include "cli/parser.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  if (option.kind == Option::Kind::kFlag) {
    app.add_flag(option.name, option.help);
    return;
  }
  CLI::Option* declared = app.add_option(option.name)->description(option.help);
  declared->type_name(option.value_name);
  if (option.kind == Option::Kind::kPositional) {
    declared->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
  if (option.kind == Option::Kind::kMayHaveValue) declared->expected(0, 1);
  if (option.kind == Option::Kind::kOnce || option.kind == Option::Kind::kMayHaveValue) {
    declared->take_last();
  } else {
    declared->take_all();
  }
}

void deliver(const CLI::App& app, const Option& option) {
  const CLI::Option* given = app.get_option(option.name);
  if (given->count() == 0) return option.otherwise();
  for (const std::string& value : given->reduced_results()) {
    try {
      option.take(value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", option.name, error.what()));
    }
  }
}

/// Where the words begin that belong to another program: after "--", or at the first bare one.
int end_of_options(const Command& command, std::span<char*> words) {
  if (std::ranges::count(command.options, Option::Kind::kPositional, &Option::kind) > 0) {
    return static_cast<int>(std::ranges::find(words, std::string_view("--")) - words.begin());
  }
  size_t at = 2;
  while (at < words.size() && words[at][0] == '-' && std::string_view(words[at]) != "--") {
    const auto option =
        std::ranges::find(command.options, std::string_view(words[at]), &Option::name);
    at += option != command.options.end() && option->kind != Option::Kind::kFlag ? 2 : 1;
  }
  return static_cast<int>(std::min(at, words.size()));
}

/// Gives a command the words that are not for the parser, and says how many are left.
int pass_words_on(std::span<const Command> commands, std::span<char*> words) {
  const auto command = std::ranges::find(
      commands, std::string_view(words.size() > 1 ? words[1] : ""), &Command::name);
  if (command == commands.end() || !command->take_words) return static_cast<int>(words.size());
  const int end = end_of_options(*command, words);
  std::vector<std::string> rest(words.begin() + end, words.end());
  if (!rest.empty() && rest[0] == "--") rest.erase(rest.begin());
  command->take_words(rest);
  return end;
}

}  // namespace

const Command* parse_command_line(std::span<const Command> commands, int argc, char** argv) {
  CLI::App app("Find, prove and tune fast tensor operators.", "opgauge");
  app.set_version_flag("--version", "opgauge " OPGAUGE_VERSION);
  app.allow_extras();  // They are refused below, with the nearest name.
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    subcommand->footer(command.examples);
    // Declaring them all would be a sixth of a small export's time.
    if (std::ranges::count(std::span(argv, argc), std::string_view(command.name)) == 0) continue;
    for (const Option& option : command.options) declare(*subcommand, option);
  }
  try {
    app.parse(pass_words_on(commands, std::span(argv, argc)), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }

  if (const auto extras = app.remaining(); !extras.empty()) {
    throw InputError(unknown_name("command", extras.front(), names_of(commands)));
  }
  for (const Command& command : commands) {
    const CLI::App& subcommand = *app.get_subcommand(command.name);
    if (!subcommand.parsed()) continue;
    for (const std::string& extra : subcommand.remaining()) {
      if (extra == "--") continue;
      const std::string name = extra.substr(0, extra.find('='));
      const auto nearest = nearest_name(name, names_of(command.options));
      throw InputError(fmt::format("unknown {} '{}'; {}",
                                   name.starts_with('-') ? "option" : "argument", name,
                                   nearest ? fmt::format("did you mean '{}'?", *nearest)
                                           : fmt::format("see opgauge {} --help", command.name)));
    }
    for (const Option& option : command.options) deliver(subcommand, option);
    return &command;
  }
  throw InputError("name a command\n\n" + std::string(trim(app.help())));
}

}  // namespace opgauge::cli
