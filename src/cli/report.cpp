#include <memory>

#include "app/history.h"
#include "base/values.h"
#include "cli/config_options.h"
#include "cli/saved_output.h"

namespace opgauge::cli {
namespace {

using enum Option::Kind;
using Text = const std::string&;

struct ReportState {
  Config config;
  SavedOutput output{config};
  std::string file;
  std::optional<int64_t> run_id;
  bool in_full = false;

  int run() const {
    if (file.empty() == !run_id) throw InputError("usage: opgauge report RESULT.json, or --run ID");
    SavedResult saved = run_id ? read_past_run(*run_id) : read_saved_result(file);
    if (auto* analysis = std::get_if<Analysis>(&saved)) analysis->in_full = in_full;
    output.write(saved);
    return kExitDone;
  }
};

}  // namespace

Command report_command() {
  const auto state = std::make_shared<ReportState>();
  Command command{
      .name = "report",
      .summary = "Write a saved result in any format",
      .examples =
          "Examples:\n"
          "  opgauge report result.json --format html --output result.html\n"
          "  opgauge report --run 12 --charts charts",
      .options = config_and_python_options(state->config),
      .run = [state] { return state->run(); },
  };
  command.options.insert(
      command.options.end(),
      {{kPositional, "RESULT", "", "The JSON of compare, analyze, diff, tune or tensile",
        [state](Text file) {
          if (!state->file.empty()) throw InputError("name one at a time");
          state->file = file;
        }},
       {kOnce, "--run", "ID", "A run of the history, in its place",
        [state](Text id) { state->run_id = read_integer(id, 1, INT64_MAX); }},
       {kFlag, "--full", "", "Of an analysis, show everything",
        [state](Text) { state->in_full = true; }}});
  state->output.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
