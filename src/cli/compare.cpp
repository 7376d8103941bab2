#include "app/compare.h"

#include <fmt/core.h>

#include <memory>

#include "app/history.h"
#include "base/files.h"
#include "cli/compare_options.h"
#include "cli/config_options.h"
#include "cli/extras.h"
#include "cli/serve.h"
#include "cli/spread_options.h"
#include "cli/status.h"
#include "cli/terminal.h"
#include "model/json.h"

namespace opgauge::cli {
namespace {

/// The report as it grows, and the exports when it is whole.
class Reports {
 public:
  explicit Reports(Config& config) : extras_(config) {}

  SpreadOptions spread;

  void add_options(std::vector<Option>& options) {
    output_.add_options(options);
    extras_.add_options(options);
    options.push_back(
        {Option::Kind::kRepeated, "--export", "FORMAT=FILE",
         "Also write this format, as in junit=results.xml",
         [this](const std::string& text) { exports_.push_back(output_.exporting(text)); }});
  }

  void choose_format(const std::string& name) { output_.choose_format(name); }

  std::string_view format_name() const { return output_.format_name(); }

  void show_progress(const CompareResult& so_far) {
    if (is_streaming()) {
      // A gate may yet measure a case again.
      if (!so_far.gate || !so_far.gate->options.slowdown) send_new_lines(so_far);
    } else if (const Seconds start = monotonic_time(); !so_far.contest || start >= next_draft_) {
      // Rewriting it for each of very many candidates would take longer than judging them.
      output_.save_progress(so_far);
      next_draft_ = start + 10 * (monotonic_time() - start);
    }
  }

  void finish(const CompareResult& result) {
    run_both(
        [&] {
          if (spread.is_part() && !is_streaming()) return output_.write(result);
          if (!is_streaming()) return extras_.deliver(output_, result);
          send_new_lines(result);
          output_.destination().write_final(closing_json_line(result));
          if (extras_.wants_charts()) extras_.draw(page_of(result));
        },
        [&] {
          for (const Output<CompareResult>& one : exports_) one.write(result);
        });
  }

 private:
  bool is_streaming() const {
    return output_.format_name() == kJsonLines && output_.destination().is_standard_output();
  }

  void send_new_lines(const CompareResult& result) {
    output_.destination().write_final(json_lines(result, lines_sent_));
    lines_sent_ = result.contest ? result.contest->candidates.size() : result.cases.size();
  }

  Extras extras_;
  Output<CompareResult> output_{compare_formats()};
  std::vector<Output<CompareResult>> exports_;
  size_t lines_sent_ = 0;
  Seconds next_draft_{0};
};

CompareResult compare_with_progress(const Config& config, Reports& reports) {
  ProgressBar bar;
  if (reports.spread.uses_slurm() && !config.request.dry_run)
    return compare_on_slurm(config.request, reports.spread.command(bar, config.log_level));
  const auto show = [&](const CompareResult& so_far) {
    bar.wipe();
    reports.show_progress(so_far);
  };
  return compare(config.request,
                 {.on_progress = [&](std::string_view what, double done) { bar.show(what, done); },
                  .log = bar.log_from(config.log_level),
                  .on_case = show,
                  .on_candidate = show});
}

int run(Config& config, Reports& reports) {
  CompareRequest& request = config.request;
  config.fall_back_on_testing();
  if (request.profiler.kind) request.profile = true;
  const bool is_whole = !reports.spread.is_part() && !request.dry_run;
  const std::string ci_file = config.ci.enabled && is_whole ? config.ci.output_file : "";
  if (!ci_file.empty()) check_writable(ci_file);
  const bool takes_threshold = !request.timing.check_only && request.candidates.directory.empty();
  if (config.ci.enabled && takes_threshold && !request.time_limit)
    request.time_limit = config.ci.threshold;
  if (is_whole) check_offered(config, reports.format_name());

  const CompareResult result = compare_with_progress(config, reports);
  const std::optional<int64_t> run_id = is_whole ? keep_in_history(result, log_line) : std::nullopt;
  run_both([&] { reports.finish(result); },
           [&] {
             if (!ci_file.empty()) write_file(ci_file, to_json(result));
           });
  if (config.api.enabled && is_whole && !result.error && !result.interrupted)
    serve_run(config, run_id);
  return status_of(result);
}

}  // namespace

Command compare_command() {
  const auto config = std::make_shared<Config>();
  const auto output = std::make_shared<Reports>(*config);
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
          "  opgauge compare --suite resnet50\n"
          "  opgauge compare --from trace.json --top 90%\n"
          "  opgauge compare --suite llm-decode --device cuda --slurm --partition gpu --gpus 1\n"
          "  opgauge compare rmsnorm --pass both --impl fused.py --impl torch-compile\n"
          "  opgauge compare add --impl old=git:main:add.c --impl new=add.c --fail-if-slower 2%\n"
          "  opgauge compare softmax --shape 64x1024 --candidates generated --format jsonl",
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
  output->spread.add_options(config->request.shard, command.options);
  output->add_options(command.options);
  command.options.push_back({Option::Kind::kFlag, "--serve", "",
                             "Then serve the result, until Ctrl-C",
                             [config](const std::string&) { config->api.enabled = true; }});
  command.options.push_back({Option::Kind::kFlag, "--no-serve", "",
                             "Do not, whatever the configuration says",
                             [config](const std::string&) { config->api.enabled = false; }});
  return command;
}

}  // namespace opgauge::cli
