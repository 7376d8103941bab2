#include "app/tune.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/history.h"
#include "base/files.h"
#include "base/values.h"
#include "cli/compare_options.h"
#include "cli/config_options.h"
#include "cli/extras.h"
#include "cli/spread_options.h"
#include "cli/status.h"
#include "cli/terminal.h"
#include "cli/values.h"
#include "report/tune.h"

namespace opgauge::cli {
namespace {

using Kind = Option::Kind;
using Text = const std::string&;

struct TuneOptions {
  Config config;
  Extras extras{config};
  TuneRequest request;
  SpreadOptions spread;
  Output<TuneResult> output{tune_formats()};
  std::vector<Output<TuneResult>> exports;
};

/// "200", "30s", "5m", "1h" or "10%".
void read_budget(const std::string& text, Budget& budget) {
  const size_t end = std::min(text.size(), text.find_first_of("smh%"));
  const std::string unit = text.substr(end);
  const double number = parse_number(trim(text.substr(0, end))).value_or(0);
  const double seconds = unit == "s"                    ? 1
                         : unit == "m" || unit == "min" ? 60
                         : unit == "h"                  ? 3600
                                                        : 0;
  if (number > 0 && seconds > 0) {
    budget.time = Seconds(number * seconds);
  } else if (number > 0 && number <= 100 && unit == "%") {
    budget.share = number / 100;
  } else if (const auto trials = parse_integer(text); trials && *trials > 0) {
    budget.trials = trials;
  } else {
    throw InputError(fmt::format(
        "expected trials (200), a time (30s, 5m, 1h) or a share of the space (10%), not '{}'",
        text));
  }
}

std::vector<Option> search_options(TuneOptions& options) {
  TuneRequest& request = options.request;
  return {
      {Kind::kOnce, "--space", "FILE",
       "Parameters and restrictions, as YAML or T1 (default: native's own)",
       [&](Text file) { request.space = file; }},
      {Kind::kOnce, "--strategy", "NAME", "model, genetic, random or exhaustive (default: model)",
       [&](Text name) { request.strategy = name; }},
      {Kind::kRepeated, "--budget", "N|TIME|N%",
       "For each size: 200 trials, 30s, 5m or 10% (default: 100)",
       [&](Text budget) { read_budget(budget, request.budget); }},
      {Kind::kFlag, "--one-kernel", "", "Find one configuration for all sizes",
       [&](Text) { request.one_kernel = true; }},
      {Kind::kRepeated, "--warm-start", "FILE", "Start from results for other sizes or devices",
       [&](Text file) { request.warm_starts.push_back(file); }},
      {Kind::kFlag, "--no-cache", "", "Neither resume nor learn from stored trials",
       [&](Text) { request.fresh = true; }},
      {Kind::kOnce, "--replay", "FILE", "Search recorded times: CSV, T4 or a Kernel Tuner cache",
       [&](Text file) { request.replay = file; }},
      {Kind::kOnce, "--time-pattern", "REGEX",
       "Finds the time in a command's output, as its first group",
       [&](Text pattern) { request.time_pattern = pattern; }},
      {Kind::kOnce, "--resume", "RESULT", "Count a saved or merged result's trials as made",
       [&](Text file) { request.resume = file; }},
      {Kind::kFlag, "--finals-only", "", "With --resume: only race the best of them",
       [&](Text) { request.finals_only = true; }},
      {Kind::kOnce, "--round", "I/N", "With --shard: stop at the end of this part of the budget",
       [&](Text text) { request.round = read_shard(text); }},
  };
}

/// Those of `compare` that mean something here, some in other words.
std::vector<Option> borrowed_options(Config& config) {
  const Settings kept{
      {"operators", "What to tune; see opgauge list"},
      {"--impl",
       "native (the default); a .c or .cpp file, with macros; FILE.py[:FUNCTION], with keywords"},
      {"--param", "Parameters that stay fixed, by commas"},
      {"--metric", "State the winner's latency, tflops or bandwidth"},
      {"--max-time", "How long to go on with a final race that is unclear (default: 5)"},
      {"--seed", "For the strategy and the inputs (default: 42)"},
      {"--dry-run", "Only show the space"},
      {"--from", ""},
      {"--top", ""},
      {"--shape", ""},
      {"--suite", ""},
      {"--dtype", ""},
      {"--reference", ""},
      {"--input", ""},
      {"--arg", ""},
      {"--in-place", ""},
      {"--pass", ""},
      {"--no-grad", ""},
      {"--rtol", ""},
      {"--atol", ""},
      {"--cflags", ""},
      {"--device", ""},
      {"--threads", ""},
      {"--cache-state", ""},
      {"--timer", ""},
      {"--timeout", ""},
      {"--precision", ""},
      {"--log-level", ""}};
  return compare_options(config, kept);
}

TuneResult tune_with_progress(const TuneOptions& options) {
  ProgressBar bar;
  const TuneRequest& request = options.request;
  if (options.spread.uses_slurm() && !request.problem.dry_run) {
    if (!request.resume.empty() || request.round.count > 1)
      throw InputError("--slurm makes its own rounds: leave out --resume and --round");
    return tune_on_slurm(request,
                         options.spread.command(bar, options.config.log_level, request.command));
  }
  return run_tuning(
      options.request,
      {.on_progress = [&](std::string_view what, double done) { bar.show(what, done); },
       .log = bar.log_from(options.config.log_level),
       .on_run = [&](const TuneResult& so_far) { options.output.save_progress(so_far); }});
}

int run(TuneOptions& options) {
  TuneRequest& request = options.request;
  if (request.replay.empty() && request.command.empty() && request.space.empty()) {
    options.config.fall_back_on_testing();
  }
  request.problem = options.config.request;
  options.exports.push_back(options.output);
  for (const Output<TuneResult>& output : options.exports) {
    if (holds_one_run(output.format_name())) request.single_run_format = output.format_name();
  }
  options.exports.pop_back();
  const TuneResult result = tune_with_progress(options);
  const bool is_part = options.spread.is_part();
  if (!is_part) keep_in_history(result, log_line);
  run_both(
      [&] {
        is_part ? options.output.write(result) : options.extras.deliver(options.output, result);
      },
      [&] {
        // A search that was cut short must not replace a finished one's winners.
        if (result.interrupted || result.error || result.has_fault() || request.problem.dry_run ||
            request.problem.shard)
          return;
        for (const Output<TuneResult>& output : options.exports) output.write(result);
      });
  return status_of(result);
}

}  // namespace

Command tune_command() {
  const auto options = std::make_shared<TuneOptions>();
  Command command{
      .name = "tune",
      .summary = "Search for a kernel's best parameters",
      .examples =
          "Examples:\n"
          "  opgauge tune matmul --shape 128x3072x768 --budget 30s\n"
          "  opgauge tune --from trace.json --top 5 --budget 20s\n"
          "  opgauge tune matmul --shape 256 --impl tiled.c --space tiled.yaml --export "
          "header=best.h\n"
          "  opgauge tune --space space.yaml -- ./bench --block {BLOCK}\n"
          "  opgauge tune --replay times.csv --strategy genetic --budget 200",
      .options = config_options(options->config),
      .run = [options] { return run(*options); },
      .take_words =
          [options](std::vector<std::string> words) {
            options->request.command = std::move(words);
          },
  };
  std::ranges::move(borrowed_options(options->config), std::back_inserter(command.options));
  std::ranges::move(search_options(*options), std::back_inserter(command.options));
  options->spread.add_options(options->config.request.shard, command.options);
  command.options.push_back(
      {Kind::kRepeated, "--export", "FORMAT=FILE", "Also write this format, as in header=tuned.h",
       [options](Text text) { options->exports.push_back(options->output.exporting(text)); }});
  options->output.add_options(command.options);
  options->extras.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
