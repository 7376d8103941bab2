#include <fmt/core.h>

#include <memory>

#include "cli/output.h"
#include "ops/operators.h"

namespace opgauge::cli {
namespace {

bool is_named(const Option& option) { return option.kind != Option::Kind::kPositional; }

/// The values of an option that has few, between spaces.
std::string choices_of(const Option& option) {
  if (option.name == "--dtype")
    return "float32 float16 bfloat16 float64 int8 float8_e4m3 float8_e5m2";
  if (option.name == "operators" || option.name == "OP")
    return join(names_of(all_operators()), " ");
  if (option.name == "--pass") return join({kPassNames.begin(), kPassNames.end()}, " ");
  if (option.name != "--format" || option.help.starts_with("Any")) return "";
  return join(split(option.help.substr(0, option.help.find('(')), ','), " ");
}

std::string bash_script(const std::vector<Command>& commands) {
  std::string cases;
  for (const Command& command : commands) {
    std::string flags = "--help";
    std::string words;
    cases += fmt::format("    {})\n      case $previous in\n", command.name);
    for (const Option& option : command.options) {
      if (!is_named(option)) {
        words = choices_of(option);
        continue;
      }
      flags += " " + option.name;
      if (option.kind != Option::Kind::kFlag)
        cases += fmt::format("        {}) words='{}' ;;\n", option.name, choices_of(option));
    }
    cases += fmt::format(
        "        *) if [[ $current == -* ]]; then words='{}'; else words='{}'; fi ;;\n"
        "      esac ;;\n",
        flags, words);
  }
  return fmt::format(R"sh(_opgauge() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _opgauge opgauge
)sh",
                     cases, join(names_of(commands), " "));
}

std::string fish_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return quoted + "'";
}

std::string fish_script(const std::vector<Command>& commands) {
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c opgauge -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, fish_quoted(command.summary));
    for (const Option& option : command.options) {
      const std::string choices = choices_of(option);
      script +=
          fmt::format("complete -c opgauge -n '__fish_seen_subcommand_from {}'", command.name);
      if (is_named(option))
        script +=
            " -l " + option.name.substr(2) + (option.kind == Option::Kind::kFlag ? "" : " -r");
      if (!choices.empty()) script += " -a " + fish_quoted(choices);
      script += " -d " + fish_quoted(option.help) + "\n";
    }
  }
  return script;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {
      .name = "completion",
      .summary = "Print a script that completes commands and options in a shell",
      .examples = "Example:\n  source <(opgauge completion bash)",
      .options = {{Option::Kind::kPositional, "SHELL", "", "bash, zsh or fish",
                   [shell](const std::string& name) { *shell = name; }}},
      .run =
          [shell] {
            if (shell->empty()) throw InputError("usage: opgauge completion bash|zsh|fish");
            const size_t kind = position_of("shell", *shell, {"bash", "zsh", "fish"});
            const std::string lead =
                kind == 1 ? "autoload -U +X bashcompinit && bashcompinit\n" : "";
            Destination().write_final(kind == 2 ? fish_script(all_commands())
                                                : lead + bash_script(all_commands()));
            return kExitDone;
          },
  };
}

}  // namespace opgauge::cli
