#include <memory>

#include "cli/config_options.h"
#include "cli/output.h"
#include "model/json_parts.h"
#include "report/grid.h"

namespace opgauge::cli {
namespace {

std::string config_text(const Config& config, bool /*colour*/) {
  if (config.file.empty()) return "No configuration is here; opgauge init writes one.\n";
  return styled(config.file, Style::kPlain, false) + " is valid.\n";
}

std::string config_json(const Config& config, bool /*colour*/) {
  return as_document(
      {{"schema", "opgauge.config/1"},
       {"file", config.file},
       {"formats", config.report.formats},
       {"jupyter", {{"enabled", config.jupyter.enabled}, {"widgets", config.jupyter.widgets}}},
       {"api",
        {{"enabled", config.api.enabled}, {"host", config.api.host}, {"port", config.api.port}}}});
}

}  // namespace

Command config_command() {
  static const std::vector<Format<Config>> formats{{"text", config_text}, {"json", config_json}};
  const auto config = std::make_shared<Config>();
  const auto output = std::make_shared<Output<Config>>(formats);
  Command command{
      .name = "config",
      .summary = "Check the configuration file",
      .options = {config_and_python_options(*config).front()},
      .run =
          [output, config] {
            output->write(*config);
            return kExitDone;
          },
  };
  output->add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
