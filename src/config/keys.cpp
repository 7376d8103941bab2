#include "config/keys.h"

#include <fmt/core.h>

#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "tensor/dtype.h"

namespace opgauge {
namespace {

using Node = const YamlNode&;
using Kind = YamlNode::Kind;
using Texts = std::vector<std::string>;

const std::string& text(Node node) {
  if (node.kind == Kind::kText) return node.text;
  throw InputError(node.kind == Kind::kNull ? "the value is missing"
                                            : "expected one value, not a list or a map");
}

bool flag(Node node) { return read_flag(text(node)); }

Texts texts(Node node) {
  if (node.kind == Kind::kMap) throw InputError("expected a list, not a map");
  if (node.kind == Kind::kText) return {node.text};
  Texts items;
  for (Node item : node.children) items.push_back(text(item));
  return items;
}

const std::vector<YamlNode>& members(Node node) {
  if (node.kind == Kind::kMap || node.kind == Kind::kNull) return node.children;
  throw InputError("expected NAME: VALUE pairs");
}

std::string one_of(const std::string& word, std::string_view kind, const Texts& choices) {
  return choices[position_of(kind, word, choices)];
}

Texts some_of(Node node, std::string_view kind, const Texts& choices) {
  Texts chosen = texts(node);
  for (std::string& word : chosen) word = one_of(word, kind, choices);
  return chosen;
}

Texts dtypes(Node node) {
  Texts names = texts(node);
  for (const std::string& name : names) parse_dtype(name);
  return names;
}

// NOLINTBEGIN(misc-no-recursion): the reader limits the depth.
/// As --param would give it, which for anything but a plain word is Python's way to write it.
std::string literal(Node node, bool is_nested) {
  const auto quote = [](const std::string& word) {
    std::string quoted = "'";
    for (const char c : word)
      quoted += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return quoted + "'";
  };
  if (node.kind == Kind::kNull) return "None";
  if (node.kind == Kind::kText) {
    const std::string word = lowercase(node.text);
    const bool is_flag = word == "true" || word == "false";
    const bool is_value = is_flag || word == "none" || word == "null" || parse_number(word);
    if (is_value ? node.quoted : is_nested) return quote(node.text);
    return is_flag && is_nested ? (word == "true" ? "True" : "False") : node.text;
  }
  Texts items;
  for (Node item : node.children) {
    items.push_back((node.kind == Kind::kMap ? quote(item.key) + ": " : "") + literal(item, true));
  }
  return node.kind == Kind::kMap ? "{" + join(items, ", ") + "}" : "[" + join(items, ", ") + "]";
}
// NOLINTEND(misc-no-recursion)

void read_parameters(Node node, Config& config) {
  for (Node backend : members(node)) {
    Settings& parameters = config.request.default_parameters[backend.key];
    for (Node one : members(backend)) parameters[one.key] = literal(one, false);
  }
}

void read_directories(Node node, Config& config) {
  config.request.discovery.directories.clear();
  for (Node one : members(node))
    config.request.discovery.directories.push_back({one.key, text(one)});
}

void add_shape(Node shape, Config& config) {
  const Texts sizes = texts(shape);
  if (sizes.empty()) throw InputError(fmt::format("the shape '{}' is empty", shape.key));
  for (Node size : shape.children) read_integer(size.text, 1, std::numeric_limits<int64_t>::max());
  config.testing.shapes.push_back(join(sizes, "x"));
}

void read_shapes(Node node, Config& config) {
  const bool is_sizes = node.kind == Kind::kList && !node.children.empty() &&
                        parse_integer(node.children.front().text);
  if (node.kind == Kind::kText || is_sizes) return add_shape(node, config);
  for (Node shape : node.children) add_shape(shape, config);
}

void read_gauges(Node node, Config& config) {
  for (const std::string& name : texts(node)) config.request.gauges.push_back(read_gauge(name));
}

void read_templates(Node node, Config& config) {
  for (Node one : members(node)) config.report.templates[lowercase(one.key)] = text(one);
}

constexpr double kYear = 365 * 24 * 3600;

const auto kKeys = std::to_array<ConfigKey>({
    {"benchmark.iterations", "The least number of timed calls of each implementation.", "0",
     [](Node n, Config& c) {
       c.request.timing.least_calls = read_integer(text(n), 0, 1'000'000'000);
     }},
    {"benchmark.dtypes", "The types to run when --dtype is not given.", "[float32]",
     [](Node n, Config& c) { c.request.default_dtypes = dtypes(n); }},
    {"benchmark.input_mode", "random, or file to insist on files from --input.", "random",
     [](Node n, Config& c) {
       c.request.definition.needs_files = one_of(text(n), "mode", {"random", "file"}) == "file";
     }},

    {"metrics",
     "More to report. Also: memory_usage_mb, power_consumption_w, and cpu_, gpu_ or\n"
     "npu_utilization_percent, which take a pass of their own.",
     "[execution_time_ms, throughput_ops_per_sec]", read_gauges},

    {"discovery.directories",
     "Each folder of Python operators is a back end. A missing one is no error.",
     "\naclnn: mindspeed_ops/api/aclnn\ntilelang: mindspeed_ops/api/tilelang\n"
     "triton: mindspeed_ops/api/triton",
     read_directories},
    {"discovery.patterns", "The files in them to read.", "[\"*.py\"]",
     [](Node n, Config& c) { c.request.discovery.patterns = texts(n); }},

    {"optional_params",
     "Keyword parameters by back end or label, as in triton: {BLOCK_SIZE: 1024}.", "{}",
     read_parameters},

    {"testing.test_operators", "What compare runs when it is given no operator,", "[add, matmul]",
     [](Node n, Config& c) { c.testing.operators = texts(n); }},
    {"testing.test_shapes", "in these shapes: two numbers, or a shape as --shape takes it,",
     "\nsmall: [32, 32]\nmedium: [256, 256]", read_shapes},
    {"testing.test_dtypes", "and these types.", "[float32]",
     [](Node n, Config& c) { c.testing.dtypes = dtypes(n); }},

    {"error_handling.continue_on_error", "Go on to the next case after a fault.", "false",
     [](Node n, Config& c) { c.request.continue_on_error = flag(n); }},
    {"error_handling.log_level",
     "DEBUG, INFO, WARNING, ERROR or CRITICAL; logs go to standard error.", "WARNING",
     [](Node n, Config& c) {
       c.log_level = enum_named<LogLevel>("level", text(n), kLogLevelNames);
     }},
    {"error_handling.max_retries", "For a busy device; never for a wrong result.", "0",
     [](Node n, Config& c) { c.request.retries.most = read_integer(text(n), 0, 1000); }},
    {"error_handling.retry_delay", "Seconds before each retry.", "5",
     [](Node n, Config& c) { c.request.retries.delay = Seconds(read_number(text(n), 0, kYear)); }},

    {"cache.enabled", "Reuse a case when nothing that it depends on has changed.", "true",
     [](Node n, Config& c) { c.cache_enabled = flag(n); }},
    {"cache.directory", "By default, opgauge's folder under ~/.cache.", "#./.opgauge-cache",
     [](Node n, Config& c) {
       c.request.cache.directory = text(n);
       c.request.cache.enabled = true;
     }},
    {"cache.expiration", "Seconds after which a case is measured again.", "3600",
     [](Node n, Config& c) {
       c.request.cache.expiration = Seconds(read_number(text(n), 0, 100 * kYear));
       c.request.cache.enabled = true;
     }},

    {"advanced.benchmark_mode",
     "wall_time, cpu_time or cuda_time. By default the first on a CPU, and the\n"
     "last, which is the device's events, on an accelerator.",
     "#wall_time",
     [](Node n, Config& c) {
       c.request.timing.timer = enum_named<Timer>("mode", text(n), kTimerNames);
     }},
    {"advanced.precision",
     "Measure until every interval is this narrow: high (2%), medium (5%) or low\n"
     "(10%). By default, until every verdict is clear.",
     "#high", [](Node n, Config& c) { c.request.timing.precision = read_precision(text(n)); }},
    {"advanced.sync_gpu",
     "Synchronise an accelerator after each call, and not only after each batch.", "true",
     [](Node n, Config& c) { c.request.device.sync_each_call = flag(n); }},
    {"advanced.pin_memory", "Copy to and from an accelerator through pinned memory.", "false",
     [](Node n, Config& c) { c.request.device.pin_memory = flag(n); }},
    {"advanced.random_seed", "For the inputs and the order of the batches.", "42",
     [](Node n, Config& c) {
       c.request.timing.seed = read_integer(text(n), 0, std::numeric_limits<int64_t>::max());
     }},

    {"integration.ci.enabled", "Act on the next two keys.", "false",
     [](Node n, Config& c) { c.ci.enabled = flag(n); }},
    {"integration.ci.output_file", "Also write the report here, in JSON.",
     "performance_report.json", [](Node n, Config& c) { c.ci.output_file = text(n); }},
    {"integration.ci.fail_threshold_ms", "Exit with 1 if any implementation's call takes longer.",
     "1000",
     [](Node n, Config& c) { c.ci.threshold = Seconds(read_number(text(n), 0, 1e12) / 1e3); }},
    {"integration.jupyter.enabled", "In a notebook, results show as pages, and not as text.",
     "true", [](Node n, Config& c) { c.jupyter.enabled = flag(n); }},
    {"integration.jupyter.widgets", "With controls to choose the case and run again.", "true",
     [](Node n, Config& c) { c.jupyter.widgets = flag(n); }},
    {"integration.api.enabled", "After compare, serve its result until Ctrl-C.", "false",
     [](Node n, Config& c) { c.api.enabled = flag(n); }},
    {"integration.api.host", "Where opgauge serve listens. Beyond loopback it needs a token.",
     "localhost", [](Node n, Config& c) { c.api.host = text(n); }},
    {"integration.api.port", "0 takes any that is free.", "8080",
     [](Node n, Config& c) { c.api.port = read_integer(text(n), 0, 65535); }},

    {"report.default_format", "When --format is not given.", "text",
     [](Node n, Config& c) { c.report.default_format = text(n); }},
    {"report.formats", "The formats on offer. By default all are.", "#[text, json, html]",
     [](Node n, Config& c) {
       for (const std::string& name : texts(n)) c.report.formats.push_back(lowercase(name));
     }},
    {"report.templates",
     "Jinja2 templates for compare, by format. One that is missing is no error.",
     "#{text: templates/report.txt.j2, json: templates/report.json.j2}", read_templates},

    {"msprof.command", "Ascend's profiler, for `profile` and `compare --profile`.", "msprof",
     [](Node n, Config& c) { c.request.profiler.msprof_command = text(n); }},
    {"msprof.args", "More options for it.", "#[--task-time=l1, --aic-metrics=Memory]",
     [](Node n, Config& c) { c.request.profiler.msprof_arguments = texts(n); }},
    {"msprof.output_dir", "Each run of any profiler gets a new folder in here.",
     "./profiling_results", [](Node n, Config& c) { c.request.profiler.output_dir = text(n); }},
    {"msprof.timeout", "Seconds after which such a run is ended.", "#300",
     [](Node n, Config& c) { c.request.profiler.timeout = read_seconds(text(n)); }},
    {"msprof.retries", "For a run of `profile` that fails. By default error_handling.max_retries.",
     "#2", [](Node n, Config& c) { c.request.profiler.retries = read_integer(text(n), 0, 1000); }},

    {"visualization.enabled", "Also draw charts as files, with matplotlib.", "false",
     [](Node n, Config& c) { c.visualization.enabled = flag(n); }},
    {"visualization.charts", "Which kinds.", "[bar, line, scatter]",
     [](Node n,
        Config& c) { c.visualization.charts = some_of(n, "chart", {"bar", "line", "scatter"}); }},
    {"visualization.style", "One of matplotlib's, such as seaborn or ggplot.", "default",
     [](Node n, Config& c) { c.visualization.style = text(n); }},
    {"visualization.output_format", "png or svg.", "png",
     [](Node n,
        Config& c) { c.visualization.output_format = one_of(text(n), "format", {"png", "svg"}); }},
    {"visualization.output_dir", "Where.", "charts",
     [](Node n, Config& c) { c.visualization.output_dir = text(n); }},
    {"visualization.width", "In inches,", "12",
     [](Node n, Config& c) { c.visualization.width = read_number(text(n), 0.1, 1000); }},
    {"visualization.height", "at 100 pixels each.", "8",
     [](Node n, Config& c) { c.visualization.height = read_number(text(n), 0.1, 1000); }},
});

}  // namespace

std::span<const ConfigKey> config_keys() { return kKeys; }

double read_precision(const std::string& text) {
  if (text.ends_with('%')) return read_number(text.substr(0, text.size() - 1), 0.001, 1000) / 100;
  return std::array{0.02, 0.05, 0.1}[position_of("precision", text, {"high", "medium", "low"})];
}

Gauge read_gauge(const std::string& name) { return enum_named<Gauge>("metric", name, kGaugeNames); }

}  // namespace opgauge
