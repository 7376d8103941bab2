#include "app/compare.h"

#include <fmt/core.h>

#include <memory>

#include "base/files.h"
#include "cli/compare_options.h"
#include "cli/config_options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "model/json.h"

namespace opgauge::cli {
namespace {

CompareResult compare_with_progress(const Config& config, const Output<CompareResult>& output) {
  ProgressBar bar;
  return compare(config.request,
                 {.on_progress = [&](std::string_view what, double done) { bar.show(what, done); },
                  .log = bar.log_from(config.log_level),
                  .on_case = [&](const CompareResult& so_far) { output.save_progress(so_far); }});
}

int run(Config& config, const Output<CompareResult>& output) {
  config.fall_back_on_testing();
  if (config.request.profiler.kind) config.request.profile = true;
  const std::string ci_file = config.ci.enabled ? config.ci.output_file : "";
  if (!ci_file.empty()) check_writable(ci_file);
  if (config.ci.enabled && !config.request.time_limit)
    config.request.time_limit = config.ci.threshold;

  const CompareResult result = compare_with_progress(config, output);
  output.write(result);
  if (!ci_file.empty()) write_file(ci_file, to_json(result));
  if (result.error) throw InputError(*result.error);
  return result.has_fault() || (result.gate && !result.gate->over.empty()) ? kExitFault : kExitDone;
}

}  // namespace

Command compare_command() {
  const auto config = std::make_shared<Config>();
  const auto output = std::make_shared<Output<CompareResult>>(compare_formats());
  Command command{
      .name = "compare",
      .summary = "Check implementations of an operator and race them",
      .examples =
          "Examples:\n"
          "  opgauge compare matmul\n"
          "  opgauge compare matmul --shape 128x768x768,trans=NT --dtype bfloat16\n"
          "  opgauge compare add --impl old=add_v1.c --impl new=add_v2.py --threads 1\n"
          "  opgauge compare rmsnorm --reference ref.py --input 8x4096:float16 --impl fused.py\n"
          "  opgauge compare pool2d --shape c=64,h=112,w=112,window=3,stride=2,pad=1 --instances\n"
          "  opgauge compare --suite resnet50",
      .options = config_options(
          *config,
          [config, output] {
            try {
              output->choose_format(config->report.default_format.value_or("text"));
            } catch (const InputError& error) {
              throw InputError(std::string("report.default_format: ") + error.what());
            }
          }),
      .run = [config, output] { return run(*config, *output); },
  };
  for (Option& option : compare_options(*config)) command.options.push_back(std::move(option));
  output->add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
