#include "app/init.h"

#include <memory>

#include "cli/output.h"

namespace opgauge::cli {

Command init_command() {
  struct State {
    std::string folder;
    bool replaces = false;
    Output<Created> output{created_formats()};
  };
  const auto state = std::make_shared<State>();
  Command command{
      .name = "init",
      .summary = "Write a commented opgauge.yaml and report templates to start from",
      .options = {{Option::Kind::kOnce, "--output-dir", "FOLDER", "Where (default: here)",
                   [state](const std::string& folder) { state->folder = folder; }},
                  {Option::Kind::kFlag, "--force", "", "Replace files that are there",
                   [state](const std::string&) { state->replaces = true; }}},
      .run =
          [state] {
            state->output.write(initialise(state->folder, state->replaces));
            return kExitDone;
          },
  };
  state->output.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
