#include <fmt/core.h>

#include <memory>

#include "app/profiles.h"
#include "app/profiling.h"
#include "base/values.h"
#include "cli/config_options.h"
#include "cli/extras.h"
#include "cli/profile_options.h"
#include "report/grid.h"

namespace opgauge::cli {
namespace {

struct State {
  Config config;
  Extras extras{config};
  std::vector<std::string> command;
  AnalyzeRequest analysis;
  bool in_full = false;
  Output<Analysis> output{analysis_formats()};
};

int run(State& state) {
  if (state.command.empty()) throw InputError("usage: opgauge profile [OPTIONS] -- COMMAND...");
  check_analysis(state.analysis);
  const auto say = [](LogLevel, const std::string& message) {
    fmt::print(stderr, "opgauge: {}\n", styled(message, Style::kPlain, false));
  };
  state.analysis.path = record_profile(state.command, state.config.request, say);
  say(LogLevel::kInfo, fmt::format("the profile is in '{}'", state.analysis.path));
  state.analysis.with_tracks |= state.output.format_name() == kHtml;
  Analysis analysis = analyze(state.analysis, [](const std::string&, double) {});
  analysis.in_full = state.in_full;
  state.extras.deliver(state.output, analysis);
  return kExitDone;
}

}  // namespace

Command profile_command() {
  using enum Option::Kind;
  const auto state = std::make_shared<State>();
  ProfilerOptions& profiler = state->config.request.profiler;
  Command command{
      .name = "profile",
      .summary = "Run a command under this machine's profiler, and analyze the result",
      .examples =
          "Examples:\n"
          "  opgauge profile -- ./infer --batch 8\n"
          "  opgauge profile --profiler torch -- python train.py --steps 3",
      .options = config_and_python_options(state->config, nullptr),
      .run = [state] { return run(*state); },
      .take_words = [state](std::vector<std::string> words) { state->command = std::move(words); },
  };
  add_profiler_options(profiler, command.options);
  command.options.insert(
      command.options.end(),
      {{kOnce, "--timeout", "SECONDS", "End the command and all that it started after this long",
        [&profiler](const std::string& seconds) { profiler.timeout = read_seconds(seconds); }},
       {kOnce, "--retries", "N", "How often to run it again if it fails (default: 0)",
        [&profiler](const std::string& count) {
          profiler.retries = read_integer(count, 0, 1000);
        }}});
  add_analysis_options(state->analysis, state->in_full, command.options);
  state->output.add_options(command.options);
  state->extras.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
