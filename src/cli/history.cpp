#include "app/history.h"

#include <memory>

#include "base/values.h"
#include "cli/config_options.h"
#include "cli/extras.h"
#include "tensor/dtype.h"

namespace opgauge::cli {

Command history_command() {
  using enum Option::Kind;
  using Text = const std::string&;
  struct State {
    Config config;
    Extras extras{config};
    HistoryRequest request;
    Output<History> output{history_formats()};
  };
  const auto state = std::make_shared<State>();
  HistoryRequest& request = state->request;
  Command command{
      .name = "history",
      .summary = "List past runs, or follow an operator over time and commits",
      .examples =
          "Examples:\n"
          "  opgauge history\n"
          "  opgauge history matmul --impl native --format html --output matmul.html",
      .options = config_and_python_options(
          state->config, [state] { state->config.visualization.enabled = false; }),
      .run =
          [state] {
            state->extras.deliver(state->output, read_history(state->request));
            return kExitDone;
          },
  };
  command.options.insert(
      command.options.end(),
      {{kPositional, "OP", "", "The operator to follow",
        [&](Text op) {
          if (!request.op.empty()) throw InputError("name one at a time");
          request.op = op;
        }},
       {kOnce, "--shape", "SHAPE", "Only this one, as reports spell it",
        [&](Text shape) { request.shape = shape; }},
       {kOnce, "--dtype", "TYPE", "Only this one",
        [&](Text name) { request.dtype = info(parse_dtype(name)).name; }},
       {kOnce, "--impl", "LABEL", "Only this one", [&](Text label) { request.impl = label; }},
       {kOnce, "--last", "N", "How many runs (default: 50)",
        [&](Text count) { request.most_runs = read_integer(count, 1, 1'000'000); }}});
  state->output.add_options(command.options);
  state->extras.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
