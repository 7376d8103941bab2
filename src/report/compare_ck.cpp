// The record and the columns of Composable Kernel's pooling benchmark.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "report/named_row.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

std::string ck_type(const std::string& dtype) {
  static const Settings names{{"float32", "fp32"}, {"float16", "fp16"},    {"bfloat16", "bf16"},
                              {"float64", "fp64"}, {"float8_e4m3", "fp8"}, {"float8_e5m2", "bf8"}};
  const auto found = names.find(dtype);
  return found != names.end() ? found->second : dtype;
}

/// One timed result, in Composable Kernel's terms.
struct Record {
  const CaseResult& problem;
  std::string name;
  std::string block_shape = "none";
  double latency_ms = 0;

  std::string attribute(const std::string& key, const std::string& fallback) const {
    const auto found = problem.attributes.find(key);
    return found != problem.attributes.end() ? found->second : fallback;
  }
  std::string in_type() const { return ck_type(problem.dtype); }
  std::string out_type() const {
    return problem.outputs.empty() ? "" : ck_type(problem.outputs[0].dtype);
  }
  std::string compute_type() const {
    const bool is_own = out_type() == "fp64" || out_type() == "int32";
    return ck_type(attribute("compute_type", is_own ? out_type() : "float32"));
  }
  std::string index_type() const { return attribute("index_type", "none"); }
  std::string reduce_op() const { return attribute("reduce", "none"); }
  bool has_index() const { return attribute("index", "none") != "none"; }
  bool propagates_nan() const { return attribute("nan", "1") == "1"; }
  size_t window_axes() const {
    return problem.attributes.contains("window") ? problem.inputs.at(0).shape.size() - 2 : 0;
  }

  double tflops() const { return problem.flops / 1e9 / latency_ms; }

  /// The index is not counted.
  double bandwidth_gbs() const {
    const double index = has_index() ? static_cast<double>(problem.outputs.at(1).bytes) : 0;
    return (problem.bytes - index) / 1e6 / latency_ms;
  }
};

std::string name_for(const Record& record, const std::string& label, bool with_shape) {
  const CaseResult& one = record.problem;
  const std::string start =
      one.attributes.contains("reduce")
          ? fmt::format("pool_{}_{}d_{}_{}_{}", record.in_type(), record.window_axes(),
                        record.reduce_op(), record.has_index() ? "idx" : "noidx",
                        record.propagates_nan() ? "nan" : "nonan")
          : fmt::format("{}_{}", one.op, record.in_type());
  return fmt::format("{}_{}{}", start, label, with_shape ? "@" + one.shape : "");
}

/// Each case's, best first. A record has no sizes, so among several shapes its name carries them.
std::vector<Record> records_of(const CompareResult& run) {
  const bool shapes_differ = std::ranges::any_of(
      run.cases, [&](const CaseResult& one) { return one.shape != run.cases.front().shape; });
  std::vector<Record> records;
  for (const CaseResult& one : run.cases) {
    std::vector<std::pair<double, const ImplementationResult*>> timed;
    for (const ImplementationResult& result : one.results) {
      if (result.timing && result.throughput)
        timed.emplace_back(result.timing->median.count() * 1e3, &result);
    }
    std::ranges::sort(timed);
    for (const auto& [latency_ms, result] : timed) {
      Record& record = records.emplace_back(Record{.problem = one, .latency_ms = latency_ms});
      record.name = name_for(record, result->impl, shapes_differ);
      if (result->instance) record.block_shape = result->instance->block_shape;
    }
  }
  return records;
}

/// Depth, height and width. An image has `missing` for its depth; a problem with no window,
/// nothing.
void add_axes(NamedRow& row, const std::array<std::string, 3>& titles, std::vector<int64_t> values,
              int64_t missing) {
  if (values.size() == 2) values.insert(values.begin(), missing);
  for (size_t axis = 0; axis < titles.size(); ++axis) {
    row.integer(titles[axis], values.size() == 3 ? std::optional(values[axis]) : std::nullopt);
  }
}

void add_geometry(NamedRow& row, const Record& record) {
  const bool slides = record.window_axes() > 0;
  const std::vector<int64_t> shape =
      slides ? record.problem.inputs[0].shape : std::vector<int64_t>(2);
  const auto if_slides = [&](int64_t value) {
    return slides ? std::optional(value) : std::nullopt;
  };
  row.integer("pool_dim", if_slides(std::ssize(shape) - 2));
  row.integer("N", if_slides(shape[0]));
  add_axes(row, {"D", "H", "W"}, {shape.begin() + 2, shape.end()}, 1);
  row.integer("C", if_slides(shape[1]));
  const auto add_setting = [&](const std::string& title, const std::string& key, int64_t missing) {
    std::vector<int64_t> values;
    for (const std::string& piece : split(record.attribute(key, ""), 'x')) {
      values.push_back(parse_integer(piece).value_or(0));
    }
    add_axes(row, {title + "_z", title + "_y", title + "_x"}, values, missing);
  };
  for (const char* key : {"window", "stride", "dilation"}) add_setting(key, key, 1);
  add_setting("left_pad", "pad_left", 0);
  add_setting("right_pad", "pad_right", 0);
}

NamedRow row_of(const CompareResult& run, const Record& record) {
  NamedRow row;
  row.text("rocm_version", run.environment.rocm.value_or("Unknown"));
  row.text("device_name", run.environment.cpu);
  row.text("in_dtype", record.in_type());
  row.text("out_dtype", record.out_type());
  row.text("compute_dtype", record.compute_type());
  row.text("index_dtype", record.index_type());
  row.text("block_shape", record.block_shape);
  row.text("reduce_op", record.reduce_op());
  add_geometry(row, record);
  row.integer("output_index", record.has_index() ? 1 : 0);
  row.integer("propagate_nan", record.propagates_nan() ? 1 : 0);
  row.text("name", record.name);
  row.number("latency(ms)", record.latency_ms);
  row.number("tflops(TFlops)", record.tflops());
  row.number("bandwidth(GB/s)", record.bandwidth_gbs());
  row.text("metric", name_of(run.metric.value_or(Metric::kLatency)));
  return row;
}

}  // namespace

std::string render_ck_json(const CompareResult& result, bool /*colour*/) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Record& record : records_of(result)) {
    list.push_back({{"name", record.name},
                    {"problem",
                     {{"inDType", record.in_type()},
                      {"outDType", record.out_type()},
                      {"computeDType", record.compute_type()},
                      {"indexDType", record.index_type()},
                      {"blockShape", record.block_shape},
                      {"reduceOp", record.reduce_op()},
                      {"outputIndex", record.has_index()},
                      {"propagateNan", record.propagates_nan()}}},
                    {"perf_result",
                     {{"latency(ms)", record.latency_ms},
                      {"tflops(TFlops)", record.tflops()},
                      {"bandwidth(GB/s)", record.bandwidth_gbs()}}}});
  }
  return list.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string render_ck_csv(const CompareResult& result, bool /*colour*/) {
  const CaseResult none;
  Grid grid{row_of(result, {.problem = none, .latency_ms = 1}).columns()};
  for (const Record& record : records_of(result))
    grid.rows.push_back(row_of(result, record).cells());
  return grid.csv();
}

}  // namespace opgauge
