#include "app/list.h"

#include <memory>

#include "cli/config_options.h"
#include "cli/output.h"

namespace opgauge::cli {

Command list_command() {
  const auto output = std::make_shared<Output<Catalog>>(catalog_formats());
  const auto config = std::make_shared<Config>();
  Command command{
      .name = "list",
      .summary = "Show the operators and back ends, built in and discovered",
      .options = config_options(*config),
      .run =
          [output, config] {
            output->write(list_catalog(config->request));
            return kExitDone;
          },
  };
  output->add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
