#include "app/resolve.h"

#include <cstdlib>
#include <memory>

#include "base/turns.h"
#include "cli/compare_options.h"
#include "cli/config_options.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace opgauge::cli {
namespace {

const std::vector<Format<ResolvedCall>>& resolved_formats() {
  constexpr auto kJson = [](const ResolvedCall& call, bool /*colour*/) { return to_json(call); };
  static const std::vector<Format<ResolvedCall>> table{{"text", kJson}, {"json", kJson}};
  return table;
}

}  // namespace

Command resolve_command() {
  struct State {
    Config config;
    Output<ResolvedCall> output{resolved_formats()};
  };
  const auto state = std::make_shared<State>();
  Command command{
      .name = "resolve",
      .summary = "Tell your own program how to call an implementation",
      .examples = "Example:\n  opgauge resolve matmul --shape 128x768x768 --impl native",
      .options = config_options(state->config),
      .run =
          [state] {
            // Its caller may be a kernel in a race, which holds the turn that it would wait for.
            setenv(kLockVariable, kNoLocks, 1);
            state->output.write(resolve(state->config.request, log_line));
            return kExitDone;
          },
  };
  const Settings kept{{"operators", "A built-in operator"},
                      {"--shape", "Its one shape"},
                      {"--dtype", "Its one type (default: float32)"},
                      {"--impl", "A back end, a source, a library or a Python function"},
                      {"--param", ""},
                      {"--no-tuned", ""},
                      {"--cflags", ""},
                      {"--device", ""},
                      {"--threads", ""}};
  std::ranges::move(compare_options(state->config, kept), std::back_inserter(command.options));
  state->output.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
