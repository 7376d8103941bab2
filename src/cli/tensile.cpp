#include "app/tensile.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/extras.h"
#include "cli/spread_options.h"
#include "cli/status.h"
#include "cli/values.h"
#include "report/tensile.h"

namespace opgauge::cli {
namespace {

using enum Option::Kind;

struct TensileState {
  std::vector<std::string> words;
  std::vector<std::string> options_given;
  TensileRequest request;
  Output<TensileResult> output{tensile_formats()};
  Extras extras;
  SpreadOptions spread;

  void allow_only(const std::vector<std::string>& options) const {
    for (const std::string& given : options_given) {
      if (std::ranges::count(options, given) > 0) continue;
      throw InputError(fmt::format("{} does not go with tensile {}", given, words[0]));
    }
  }

  TensileResult run() {
    const std::string first = words.empty() ? "" : words[0];
    const bool uses_slurm = spread.uses_slurm();
    if ((first == "results" || first == "check") && (uses_slurm || request.shard))
      throw InputError("--shard and --slurm do not go with tensile " + first);
    if (first == "results") {
      if (words.size() < 2) throw InputError("usage: opgauge tensile results LOGIC.yaml...");
      allow_only({"--settings", "--prior"});
      return read_tuning_results({words.begin() + 1, words.end()}, request);
    }
    if (first == "check") {
      if (words.size() != 2) throw InputError("usage: opgauge tensile check KERNELS.csv");
      allow_only({"--arch", "--target"});
      return check_kernels(words[1], request);
    }
    if (words.size() > (request.settings_file.empty() ? 1 : 0)) {
      throw InputError(
          fmt::format("'{}' is one too many; give one settings file, and --from before each log",
                      words.back()));
    }
    if (!first.empty()) request.settings_file = first;
    if (request.settings_file.empty() && request.logs.empty()) {
      throw InputError("usage: opgauge tensile SETTINGS.yaml, or opgauge tensile --from LOG");
    }
    if (request.top.is_given() && request.logs.empty()) throw InputError("--top needs --from");
    if (!uses_slurm) return plan_tuning(request, log_line);
    ProgressBar bar;
    return tensile_on_slurm(request, spread.command(bar, LogLevel::kWarning));
  }
};

std::vector<Option> request_options(TensileRequest& request) {
  const auto into = [](std::string& place) {
    return [&place](const std::string& text) {
      if (text.empty()) throw InputError("it needs a value");
      place = text;
    };
  };
  return {
      {kOnce, "--arch", "NAME", "gfx90a, gfx942, gfx950, or a GPU such as mi300a",
       into(request.architecture)},
      {kOnce, "--output-dir", "FOLDER", "Write the tuning files and run scripts here",
       into(request.folder)},
      {kRepeated, "--from", "LOG|PROFILE",
       "Take sizes and types from a hipBLASLt or rocBLAS log, or a profile",
       [&request](const std::string& path) { request.logs.push_back(path); }},
      {kOnce, "--top", "N|N%",
       "Of those problems, only the heaviest: so many, or that share of their time",
       [&request](const std::string& text) { request.top = read_top(text); }},
      {kOnce, "--target", "NAME",
       "hipblaslt-0.12, tensilelite-2025, tensilelite-ductile or tensile-4.44",
       into(request.target)},
      {kFlag, "--validate", "", "Have Tensile check each kernel's results",
       [&request](const std::string&) { request.validates = true; }},
      {kFlag, "--explain", "", "Show every candidate, and what removed the others",
       [&request](const std::string&) { request.explains = true; }},
      {kOnce, "--settings", "FILE", "With results, rank as these settings do",
       into(request.settings_file)},
      {kOnce, "--prior", "FILE", "Rank with a prior that you fitted", into(request.prior_file)}};
}

}  // namespace

Command tensile_command() {
  const auto state = std::make_shared<TensileState>();
  Command command{
      .name = "tensile",
      .summary = "Write short hipBLASLt tuning runs for AMD GPUs, and read their results",
      .examples =
          "Examples:\n"
          "  opgauge tensile config_gfx950.yaml --output-dir run\n"
          "  opgauge tensile --from hipblaslt.log --arch gfx942 --top 10 --output-dir run\n"
          "  opgauge tensile results before.yaml after.yaml\n"
          "  opgauge tensile check kernels.csv --arch gfx942",
      .options = {{kPositional, "WORDS", "",
                   "SETTINGS.yaml, or: results LOGIC.yaml..., or: check KERNELS.csv",
                   [state](const std::string& word) { state->words.push_back(word); }}},
      .run =
          [state] {
            const TensileResult result = state->run();
            state->extras.deliver(state->output, result);
            return status_of(result);
          },
  };
  for (Option& option : request_options(state->request)) {
    option.take = [state, name = option.name, take = option.take](const std::string& value) {
      state->options_given.push_back(name);
      take(value);
    };
    command.options.push_back(std::move(option));
  }
  state->spread.add_options(state->request.shard, command.options);
  state->output.add_options(command.options);
  state->extras.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
