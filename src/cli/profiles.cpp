#include "app/profiles.h"

#include <fmt/core.h>

#include <memory>

#include "app/export.h"
#include "base/values.h"
#include "cli/extras.h"
#include "cli/profile_options.h"
#include "cli/terminal.h"

namespace opgauge::cli {
namespace {

using enum Option::Kind;

/// Runs a use case under a bar that appears only if reading takes a while.
template <typename Request, typename Result>
Result with_progress(Result (*use_case)(const Request&, const ReadProgress&),
                     const Request& request) {
  constexpr Seconds kQuiet{0.3};
  const Seconds start = monotonic_time();
  ProgressBar bar;
  return use_case(request, [&](const std::string& path, double done) {
    if (monotonic_time() - start > kQuiet) bar.show("reading " + path, done);
  });
}

/// Paths that fill `places` in order; there must be one for each.
Option paths_option(const std::string& name, std::string help, std::vector<std::string*> places) {
  const auto taken = std::make_shared<size_t>(0);
  return {kPositional, name, "", std::move(help),
          [taken, places = std::move(places)](const std::string& path) {
            if (*taken == places.size()) {
              throw InputError(
                  fmt::format("'{}' is one too many; put several profiles in a folder", path));
            }
            *places[(*taken)++] = path;
          }};
}

void require(const std::string& value, const char* usage) {
  if (value.empty()) throw InputError(fmt::format("usage: opgauge {}", usage));
}

/// Giving it turns `value` from its default.
Option flag(std::string name, std::string help, bool& value) {
  return {kFlag, std::move(name), "", std::move(help),
          [&value, given = !value](const std::string&) { value = given; }};
}

/// "5%" and "5" are both a twentieth.
double read_lenient_percentage(std::string text) {
  if (text.ends_with('%')) text.pop_back();
  return read_number(text, 0, 1e6) / 100;
}

constexpr const char* kPathHelp = "A profile of any vendor, or a folder of them";

}  // namespace

Command analyze_command() {
  struct State {
    AnalyzeRequest request;
    bool in_full = false;
    Output<Analysis> output{analysis_formats()};
    Extras extras;
  };
  const auto state = std::make_shared<State>();
  Command command{
      .name = "analyze",
      .summary = "Say where a profile's time goes, and what to fix first",
      .examples =
          "Examples:\n"
          "  opgauge analyze trace.json.gz\n"
          "  opgauge analyze PROF_000001/ --full --rules mine.yaml",
      .options = {paths_option("PATH", kPathHelp, {&state->request.path})},
      .run =
          [state] {
            require(state->request.path, "analyze PATH");
            state->request.with_tracks |= state->output.format_name() == kHtml;
            Analysis analysis = with_progress(analyze, state->request);
            analysis.in_full = state->in_full;
            state->extras.deliver(state->output, analysis);
            return kExitDone;
          },
  };
  add_analysis_options(state->request, state->in_full, command.options);
  state->output.add_options(command.options);
  state->extras.add_options(command.options);
  return command;
}

Command diff_command() {
  struct State {
    DiffRequest request;
    Output<Diff> output{diff_formats()};
    Extras extras;
  };
  const auto state = std::make_shared<State>();
  DiffRequest& request = state->request;
  Command command{
      .name = "diff",
      .summary = "Show what got slower or faster between two profiles",
      .examples = "Example:\n  opgauge diff before.sqlite after.sqlite --fail-if-slower 5%",
      .options = {paths_option("PATHS", "The profile before, and the one after",
                               {&request.before, &request.after}),
                  {kMayHaveValue, "--fail-if-slower", "PERCENT",
                   "Exit with 1 if the total grew by more (default: 2%)",
                   [&request](const std::string& text) {
                     request.slowdown_allowed = read_lenient_percentage(text.empty() ? "2" : text);
                   }},
                  flag("--per-operator", "Hold each operator to that limit too",
                       request.gates_operators)},
      .run =
          [state] {
            require(state->request.after, "diff BEFORE AFTER");
            if (state->request.gates_operators && !state->request.slowdown_allowed) {
              throw InputError("--per-operator needs --fail-if-slower");
            }
            const Diff diff = with_progress(diff_profiles, state->request);
            state->extras.deliver(state->output, diff);
            return diff.gate_failures.empty() ? kExitDone : kExitFault;
          },
  };
  state->output.add_options(command.options);
  state->extras.add_options(command.options);
  return command;
}

Command export_command() {
  struct State {
    ExportRequest request;
    bool shows_plan = false;
    Output<Exported> output{exported_formats()};
  };
  const auto state = std::make_shared<State>();
  ExportRequest& request = state->request;
  Command command{
      .name = "export",
      .summary = "Write a profile as CSV tables, SQLite or a trace for Perfetto",
      .examples =
          "Examples:\n"
          "  opgauge export results.db --output-dir out --as trace\n"
          "  opgauge export PROF_000001/ --output-dir out --model-id 1 --iteration-id 2",
      .options = {paths_option("PATH", kPathHelp, {&request.path}),
                  {kOnce, "--output-dir", "FOLDER", "Where to write",
                   [&request](const std::string& folder) { request.folder = folder; }},
                  {kOnce, "--as", "FORM", "csv, sqlite or trace (default: csv)",
                   [&request](const std::string& form) {
                     request.form = enum_named<ExportRequest::Form>(
                         "form", form, std::array{"csv", "sqlite", "trace"});
                   }},
                  flag("--no-timeline", "With csv, leave the trace out", request.with_timeline),
                  {kOnce, "--model-id", "ID", "Of a raw Ascend capture, only this model",
                   [&request](const std::string& id) {
                     request.selection.model = read_integer(id, 0, UINT32_MAX);
                   }},
                  {kOnce, "--iteration-id", "N",
                   "Only this step, or this run of the model (default: 1)",
                   [&request](const std::string& id) {
                     request.selection.iteration = read_integer(id, 0, INT64_MAX);
                   }},
                  flag("--plan", "Show which calculators would run, and write nothing",
                       state->shows_plan)},
      .run =
          [state] {
            constexpr const char* kUsage = "export PATH --output-dir FOLDER";
            require(state->request.path, kUsage);
            if (state->shows_plan) {
              state->output.write(plan_export(state->request));
            } else {
              require(state->request.folder, kUsage);
              state->output.write(with_progress(export_profile, state->request));
            }
            return kExitDone;
          },
  };
  state->output.add_options(command.options);
  return command;
}

Command rules_command() {
  struct State {
    std::vector<std::string> files;
    std::string id;
    bool all = false;
    Output<RuleList> output{rule_list_formats()};
  };
  const auto state = std::make_shared<State>();
  Command command{
      .name = "rules",
      .summary = "List the rules of analyze, or explain one",
      .options = {{kPositional, "ID", "", "A rule, a condition or a field",
                   [state](const std::string& id) {
                     if (!state->id.empty()) throw InputError("name one at a time");
                     state->id = id;
                   }},
                  rules_option(state->files),
                  flag("--all", "List the fields too", state->all)},
      .run =
          [state] {
            state->output.write(explain_rules(state->files, state->id, state->all));
            return kExitDone;
          },
  };
  state->output.add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
