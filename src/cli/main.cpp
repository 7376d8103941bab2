#include "cli/command.h"

namespace opgauge::cli {

std::vector<Command> all_commands() {
  return {compare_command(),    tune_command(),    tensile_command(), profile_command(),
          analyze_command(),    diff_command(),    export_command(),  report_command(),
          merge_command(),      resolve_command(), history_command(), serve_command(),
          rules_command(),      list_command(),    init_command(),    config_command(),
          completion_command(), manual_command()};
}

}  // namespace opgauge::cli

int main(int argc, char** argv) {
  return opgauge::cli::run_program(opgauge::cli::all_commands(), argc, argv);
}
