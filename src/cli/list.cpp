#include "app/list.h"

#include <memory>

#include "cli/output.h"

namespace opgauge::cli {

Command list_command() {
  const auto output = std::make_shared<Output<Catalog>>(catalog_formats());
  Command command{
      .name = "list",
      .summary = "Show the operators and back ends, and why any is unavailable",
      .run =
          [output] {
            output->write(list_catalog());
            return kExitDone;
          },
  };
  output->add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
