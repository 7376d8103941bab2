#include "app/exams.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/inputs.h"
#include "base/error.h"
#include "base/text.h"
#include "device/host_limits.h"
#include "measure/oracle.h"
#include "worker/protocol_json.h"

// python/opgauge/problems/probe.py answers the question that is asked here.

namespace opgauge {
namespace {

using Json = nlohmann::json;

Json json_of(const Input& input) {
  if (input.is_file()) return {{"file", input.file}, {"key", input.key}};
  Json json{{"shape", input.shape}};
  if (input.dtype) json["dtype"] = info(*input.dtype).name;
  if (input.values) json["values"] = {input.values->low, input.values->high};
  return json;
}

Json question_for(const Case& one, const CompareRequest& request,
                  const std::vector<Input>& inputs) {
  Json question{{"op", one.op},
                {"dtype", one.dtype ? info(*one.dtype).name : ""},
                {"inputs", Json::array()},
                {"sizes", Json::object()},
                {"arguments", request.definition.arguments},
                {"in_place", request.definition.in_place},
                {"seed", request.timing.seed},
                {"memory_bytes", available_host_memory()}};
  for (const Input& input : inputs) question["inputs"].push_back(json_of(input));
  if (one.reference.empty() || one.shape.empty()) return question;
  try {
    if (one.shape.find('=') != std::string::npos) {
      question["sizes"] = settings_from(one.shape);
    } else {
      question["shape"] = parse_shape(one.shape);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} shape '{}': {}", one.op, one.shape, error.what()));
  }
  return question;
}

InputRule rule_in(const Json& json) {
  InputRule rule{
      .rolls = json.at("rolls"), .scales = json.at("scales"), .writable = json.at("writable")};
  if (const Json& values = json.at("values"); !values.is_null())
    rule.values = {values.at(0), values.at(1)};
  return rule;
}

std::vector<TensorSpec> specs_in(const Json& tensors) {
  std::vector<TensorSpec> specs;
  for (const Json& one : tensors) specs.push_back(one.at("spec"));
  return specs;
}

Exam own_exam(const Case& one, const CompareRequest& request, const Json& found) {
  Exam exam{
      .signature = {.op = one.op,
                    .shape = one.shape.empty() ? found.at("shape").get<std::string>() : one.shape,
                    .dtype = parse_dtype(found.at("dtype").get<std::string>()),
                    .inputs = specs_in(found.at("inputs")),
                    .outputs = specs_in(found.at("outputs")),
                    .attributes = request.definition.arguments}};
  exam.outputs_may_be_views = found.at("has_views");
  for (const Json& output : found.at("outputs")) {
    const Json& replaced = output.at("replaces");
    exam.replaces.push_back(replaced.is_null() ? std::nullopt
                                               : std::optional(replaced.get<size_t>()));
  }
  for (const Json& trial : found.at("trials")) {
    exam.trials.push_back({trial.at("name")});
    for (const Json& change : trial.at("variations")) {
      exam.trials.back().variations.push_back({change.at(0), change.at(1)});
    }
  }
  return exam;
}

Exam probed_exam(const Case& one, const CompareRequest& request, const std::vector<Input>& inputs,
                 Python& python, const FileSink& on_files, std::vector<std::string>& warnings) {
  Role role{
      .kind = "oracle", .reference = one.reference, .is_discovered = one.reference_is_discovered};
  std::string answer;
  try {
    answer = python.ask(role, as_line({{"probe", question_for(one, request, inputs)}}),
                        oracle_limit(request.timing.timeout), on_files);
  } catch (const Fault& fault) {
    throw InputError(fmt::format(
        "{}: {}{}", trim(one.op + " " + one.shape),
        fault.status() == Status::kUnsupported || one.reference.empty() ? "" : "the reference ",
        fault.what()));
  }
  const Json found = Json::parse(answer);
  Exam exam = one.reference.empty() ? Exam::of(problem_for_inputs(find_operator(one.op), one.shape,
                                                                  specs_in(found.at("inputs"))))
                                    : own_exam(one, request, found);
  exam.inputs.clear();
  for (const Json& input : found.at("inputs")) exam.inputs.push_back(rule_in(input));
  exam.values_are_given = found.at("is_given");
  exam.definition = answer;
  exam.on_files = on_files;
  role.needs_torch = found.at("needs_torch");
  exam.start_oracle = [&python, role](const SharedMemory& memory) {
    return python.start(role, &memory);
  };
  warnings = found.at("warnings");
  return exam;
}

Exam exam_on_random_inputs(const Case& one, const std::vector<Input>& inputs) {
  std::vector<TensorSpec> specs;
  specs.reserve(inputs.size());
  for (const Input& input : inputs) {
    specs.push_back({"", input.dtype.value_or(one.dtype.value_or(DType::kFloat32)), input.shape});
  }
  Exam exam = Exam::of(problem_for_inputs(find_operator(one.op), one.shape, specs));
  for (size_t i = 0; i < inputs.size(); ++i) exam.inputs[i].values = inputs[i].values;
  return exam;
}

}  // namespace

Exam make_exam(const Case& one, const CompareRequest& request, Python& python,
               const FileSink& on_files, std::vector<std::string>& warnings) {
  const std::vector<Input> inputs = parse_inputs(request.definition.inputs);
  const bool needs_python = !one.reference.empty() || std::ranges::any_of(inputs, &Input::is_file);
  Exam exam = one.problem    ? Exam::of(one.problem)
              : needs_python ? probed_exam(one, request, inputs, python, on_files, warnings)
                             : exam_on_random_inputs(one, inputs);
  exam.declare_in_place(request.definition.in_place);
  exam.tolerance = request.tolerance;
  if (!one.problem || exam.rewrites()) require_memory(exam, available_host_memory());
  return exam;
}

}  // namespace opgauge
