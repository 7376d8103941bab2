#include "app/compare.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/values.h"

namespace opgauge::cli {
namespace {

using Kind = Option::Kind;
using Text = const std::string&;

constexpr int kMostThreads = 1024;

bool read_is_cold(Text state) {
  if (lowercase(state) == "hot" || lowercase(state) == "cold") return lowercase(state) == "cold";
  throw InputError(unknown_name("cache state", state, {"hot", "cold"}));
}

Metric read_metric(Text name) {
  const std::vector<std::string> names(kMetricNames.begin(), kMetricNames.end());
  const auto found = std::ranges::find(names, lowercase(name));
  if (found == names.end()) throw InputError(unknown_name("metric", name, names));
  return static_cast<Metric>(found - names.begin());
}

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

std::vector<Option> options_for(CompareRequest& request) {
  TimingOptions& timing = request.timing;
  return {
      {Kind::kPositional, "operators", "OP", "What to compare; see opgauge list",
       [&](Text name) { request.operators.push_back(name); }},
      {Kind::kRepeated, "--shape", "SHAPE",
       "Repeatable; a size may sweep, as in m=64..4096*2 (default: three typical shapes)",
       [&](Text shape) { request.shapes.push_back(shape); }},
      {Kind::kRepeated, "--suite", "NAME|FILE",
       "Shapes with call counts: resnet50, llm-decode, or a CSV or YAML file",
       [&](Text suite) { request.suites.push_back(suite); }},
      {Kind::kRepeated, "--dtype", "TYPE", "Repeatable (default: float32)",
       [&](Text names) { append(request.dtypes, split(names, ',')); }},
      {Kind::kRepeated, "--impl", "[LABEL=]WHAT",
       "A back end, or a .c, .cpp or .so file. Repeatable; the first is the baseline",
       [&](Text what) { request.implementations.push_back(read_implementation(what)); }},
      {Kind::kRepeated, "--param", "LABEL:NAME=VALUE",
       "Parameters for one implementation, by commas",
       [&](Text text) { read_parameters(text, request.implementations); }},
      {Kind::kFlag, "--instances", "", "Race and rank every instance of the native kernel",
       [&](Text) { request.instances = true; }},
      {Kind::kOnce, "--metric", "NAME", "Rank by latency, tflops or bandwidth",
       [&](Text name) { request.metric = read_metric(name); }},
      {Kind::kRepeated, "--cflags", "FLAGS", "More flags for compiling and linking sources",
       [&](Text flags) { append(request.compile_flags, read_words(flags)); }},
      {Kind::kOnce, "--threads", "N", "Threads for each implementation (default: one per core)",
       [&](Text count) {
         request.threads = static_cast<int>(read_integer(count, 1, kMostThreads));
       }},
      {Kind::kOnce, "--cache-state", "hot|cold",
       "cold evicts the tensors before each call (default: hot)",
       [&](Text state) { timing.cold_cache = read_is_cold(state); }},
      {Kind::kOnce, "--timeout", "SECONDS", "The longest that one call may take (default: 60)",
       [&](Text seconds) { timing.timeout = read_seconds(seconds); }},
      {Kind::kOnce, "--max-time", "SECONDS",
       "How long to go on with a case that is unclear (default: 5)",
       [&](Text seconds) { timing.max_time = read_seconds(seconds); }},
      {Kind::kOnce, "--seed", "N", "For the inputs and the order of the batches (default: 42)",
       [&](Text seed) {
         timing.seed = read_integer(seed, 0, std::numeric_limits<int64_t>::max());
       }},
      {Kind::kFlag, "--continue-on-error", "", "Go on to the next case after a fault",
       [&](Text) { request.continue_on_error = true; }},
      {Kind::kFlag, "--no-cache", "", "Measure afresh (every run does: results are not cached)",
       [](Text) {}},
  };
}

CompareResult compare_with_progress(const CompareRequest& request,
                                    const Output<CompareResult>& output) {
  ProgressBar bar;
  return compare(request,
                 {.on_progress = [&](std::string_view what, double done) { bar.show(what, done); },
                  .on_case = [&](const CompareResult& so_far) { output.save_progress(so_far); }});
}

}  // namespace

Command compare_command() {
  const auto request = std::make_shared<CompareRequest>();
  const auto output = std::make_shared<Output<CompareResult>>(compare_formats());
  Command command{
      .name = "compare",
      .summary = "Check implementations of an operator and race them",
      .examples =
          "Examples:\n"
          "  opgauge compare matmul\n"
          "  opgauge compare matmul --shape 128x768x768,trans=NT --dtype bfloat16\n"
          "  opgauge compare add --impl old=add_v1.c --impl new=add_v2.c --threads 1\n"
          "  opgauge compare pool2d --shape c=64,h=112,w=112,window=3,stride=2,pad=1 --instances\n"
          "  opgauge compare --suite resnet50",
      .options = options_for(*request),
      .run =
          [request, output] {
            const CompareResult result = compare_with_progress(*request, *output);
            output->write(result);
            return result.has_fault() ? kExitFault : kExitDone;
          },
  };
  output->add_options(command.options);
  return command;
}

}  // namespace opgauge::cli
