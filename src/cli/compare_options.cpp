#include "cli/compare_options.h"

#include <limits>

#include "app/accelerator.h"
#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "cli/profile_options.h"
#include "cli/values.h"

namespace opgauge::cli {
namespace {

using Kind = Option::Kind;
using Text = const std::string&;

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

std::vector<Option> problem_options(CompareRequest& request) {
  Definition& definition = request.definition;
  return {
      {Kind::kPositional, "operators", "OP", "What to compare; see opgauge list",
       [&](Text name) { request.operators.push_back(name); }},
      {Kind::kRepeated, "--shape", "SHAPE",
       "Repeatable; a size may sweep, as in m=64..4096*2 (default: three typical shapes)",
       [&](Text shape) { request.shapes.push_back(shape); }},
      {Kind::kRepeated, "--suite", "NAME|FILE",
       "Shapes with call counts: resnet50, llm-decode, or a CSV or YAML file",
       [&](Text suite) { request.suites.push_back(suite); }},
      {Kind::kOnce, "--from", "PROFILE",
       "Take the cases from a profile, and project the saving on it",
       [&](Text path) {
         if (path.empty()) throw InputError("expected a file or a folder");
         request.from.path = path;
       }},
      {Kind::kOnce, "--top", "N|N%|all",
       "With --from: the heaviest cases (default: 90% of the time, 30 at most)",
       [&](Text top) { request.from.top = read_top(top); }},
      {Kind::kFlag, "--dry-run", "", "With --from: only list the cases",
       [&](Text) { request.dry_run = true; }},
      {Kind::kRepeated, "--dtype", "TYPE", "Repeatable (default: float32)",
       [&](Text names) { append(request.dtypes, split(names, ',')); }},
      {Kind::kOnce, "--reference", "WHAT",
       "Defines your own operator: a Python function, or a KernelBench or GPU MODE problem",
       [&](Text what) { definition.reference = what; }},
      {Kind::kRepeated, "--input", "INPUT",
       "In order: 8x4096:float16, Tx1024 with --shape T=512, 8:int64:0..99, or a .npy, .npz, "
       ".safetensors or .pt file",
       [&](Text input) { definition.inputs.push_back(input); }},
      {Kind::kRepeated, "--arg", "NAME=VALUE", "Keywords for the reference, and all that take them",
       [&](Text text) { parse_settings(text, definition.arguments); }},
      {Kind::kRepeated, "--in-place", "N", "The result replaces this input, counted from 0",
       [&](Text position) { definition.in_place.push_back(read_integer(position, 0, 9999)); }},
      {Kind::kRepeated, "--pass", "PASS",
       "forward, backward, or both as one step; repeatable (default: forward)",
       [&](Text names) {
         for (Text name : split(names, ','))
           definition.passes.push_back(enum_named<Pass>("pass", name, kPassNames));
       }},
      {Kind::kRepeated, "--no-grad", "INPUT",
       "An input that needs no gradient, by name or counted from 0",
       [&](Text names) { append(definition.no_gradient, split(names, ',')); }},
      {Kind::kOnce, "--rtol", "X", "The relative tolerance (default: worked out for each case)",
       [&](Text value) { request.tolerance.relative = read_number(value, 0, 1e6); }},
      {Kind::kOnce, "--atol", "X", "The absolute tolerance (default: likewise)",
       [&](Text value) { request.tolerance.absolute = read_number(value, 0, 1e38); }},
  };
}

std::vector<Option> implementation_options(CompareRequest& request) {
  return {
      {Kind::kRepeated, "--impl", "[LABEL=]WHAT",
       "A back end; a .c, .cpp or .so file; FILE.py[:FUNCTION]; MODULE:FUNCTION; or git:REF:FILE. "
       "Repeatable; the first is the baseline",
       [&](Text what) { request.implementations.push_back(read_implementation(what)); }},
      {Kind::kRepeated, "--param", "LABEL:NAME=VALUE",
       "Parameters for one implementation, by commas",
       [&](Text text) { read_parameters(text, request); }},
      {Kind::kFlag, "--instances", "", "Race and rank every instance of the native kernel",
       [&](Text) { request.instances = true; }},
      {Kind::kFlag, "--no-tuned", "", "Run native without the winners that tune has stored",
       [&](Text) { request.tuned = false; }},
      {Kind::kRepeated, "--cflags", "FLAGS", "More flags for compiling and linking sources",
       [&](Text flags) { append(request.compile_flags, read_words(flags)); }},
      {Kind::kOnce, "--device", "NAME",
       "cpu, cuda, hip or npu, or one of several, as in cuda:1 (default: cpu)",
       [&](Text name) {
         request.device.name = parse_device(name);
         request.from.follows_device = false;
       }},
      {Kind::kOnce, "--threads", "N", "Threads for each implementation (default: one per core)",
       [&](Text count) { request.threads = static_cast<int>(read_integer(count, 1, 1024)); }},
  };
}

std::vector<Option> measuring_options(CompareRequest& request) {
  TimingOptions& timing = request.timing;
  return {
      {Kind::kOnce, "--metric", "NAME", "Rank by latency, tflops or bandwidth",
       [&](Text name) { request.metric = enum_named<Metric>("metric", name, kMetricNames); }},
      {Kind::kOnce, "--meters", "NAMES",
       "Also report these, such as memory_usage_mb,power_consumption_w",
       [&](Text names) {
         request.gauges.clear();
         for (Text name : names.empty() ? std::vector<std::string>{} : split(names, ',')) {
           request.gauges.push_back(read_gauge(name));
         }
       }},
      {Kind::kOnce, "--cache-state", "hot|cold",
       "cold evicts the tensors before each call (default: hot)",
       [&](Text state) {
         timing.cold_cache = position_of("cache state", state, {"hot", "cold"}) == 1;
       }},
      {Kind::kOnce, "--timer", "NAME",
       "wall_time, cpu_time, or cuda_time for an accelerator's events",
       [&](Text name) { timing.timer = enum_named<Timer>("timer", name, kTimerNames); }},
      {Kind::kOnce, "--timeout", "SECONDS", "The longest that one call may take (default: 60)",
       [&](Text seconds) { timing.timeout = read_seconds(seconds); }},
      {Kind::kOnce, "--max-time", "SECONDS",
       "How long to go on with a case that is unclear (default: 5)",
       [&](Text seconds) { timing.max_time = read_seconds(seconds); }},
      {Kind::kOnce, "--precision", "WIDTH",
       "Stop when every interval is this narrow: high, medium, low, or as in 3%",
       [&](Text width) { timing.precision = read_precision(width); }},
      {Kind::kOnce, "--iterations", "N", "The least number of timed calls of each implementation",
       [&](Text count) { timing.least_calls = read_integer(count, 0, 1'000'000'000); }},
      {Kind::kOnce, "--seed", "N", "For the inputs and the order of the batches (default: 42)",
       [&](Text seed) {
         timing.seed = read_integer(seed, 0, std::numeric_limits<int64_t>::max());
       }},
  };
}

std::vector<Option> gate_options(CompareRequest& request) {
  return {
      {Kind::kOnce, "--fail-if-slower", "N%",
       "Exit with 1 on proof of a greater slowdown against the baseline",
       [&](Text share) { request.gate.slowdown = read_percentage(share); }},
      {Kind::kFlag, "--fail-if-unclear", "", "Also if the noise was too high to tell",
       [&](Text) { request.gate.fails_if_unclear = true; }},
      {Kind::kOnce, "--fail-threshold-ms", "MS",
       "Exit with 1 if any implementation's call takes longer",
       [&](Text limit) { request.time_limit = Seconds(read_number(limit, 0, 1e12) / 1e3); }},
  };
}

std::vector<Option> candidate_options(CompareRequest& request) {
  CandidateOptions& candidates = request.candidates;
  return {
      {Kind::kFlag, "--check-only", "", "Check, and time nothing",
       [&](Text) { request.timing.check_only = true; }},
      {Kind::kOnce, "--candidates", "DIR",
       "Judge each kernel in this folder, and rank the right ones",
       [&](Text folder) {
         if (folder.empty()) throw InputError("expected a folder");
         candidates.directory = folder;
       }},
      {Kind::kOnce, "--candidate-memory", "SIZE",
       "What each may allocate, as in 2G (default: half of what is free)",
       [&](Text size) { candidates.memory_bytes = read_size(size); }},
      {Kind::kOnce, "--candidate-time", "SECONDS",
       "How long each may run in all (default: five times --timeout)",
       [&](Text seconds) { candidates.time = read_seconds(seconds); }},
      {Kind::kFlag, "--fresh", "", "Judge again those that an earlier run has judged",
       [&](Text) { candidates.resumes = false; }},
  };
}

std::vector<Option> run_options(Config& config) {
  CompareRequest& request = config.request;
  return {
      {Kind::kFlag, "--continue-on-error", "", "Go on to the next case after a fault",
       [&](Text) { request.continue_on_error = true; }},
      {Kind::kOnce, "--retries", "N", "How often to try again if a device is busy (default: 0)",
       [&](Text count) { request.retries.most = read_integer(count, 0, 1000); }},
      {Kind::kFlag, "--cache", "", "Reuse a case if nothing that it depends on has changed",
       [&](Text) { request.cache.enabled = true; }},
      {Kind::kFlag, "--no-cache", "", "Measure afresh, whatever the configuration says",
       [&](Text) { request.cache.enabled = false; }},
      {Kind::kOnce, "--log-level", "LEVEL", "DEBUG, INFO, WARNING or ERROR (default: WARNING)",
       [&](Text level) {
         config.log_level = enum_named<LogLevel>("level", level, kLogLevelNames);
       }},
  };
}

}  // namespace

std::vector<Option> compare_options(Config& config, const Settings& kept) {
  std::vector<Option> options = compare_options(config);
  std::erase_if(options, [&](const Option& option) { return !kept.contains(option.name); });
  for (Option& option : options) {
    if (const std::string& help = kept.at(option.name); !help.empty()) option.help = help;
  }
  return options;
}

std::vector<Option> compare_options(Config& config) {
  std::vector<Option> options = problem_options(config.request);
  append(options, implementation_options(config.request));
  append(options, measuring_options(config.request));
  append(options, gate_options(config.request));
  append(options, candidate_options(config.request));
  append(options, run_options(config));
  options.push_back({Kind::kFlag, "--profile", "",
                     "Add each implementation's kernels and counters, from a profiler",
                     [&config](Text) { config.request.profile = true; }});
  add_profiler_options(config.request.profiler, options);
  return options;
}

}  // namespace opgauge::cli
