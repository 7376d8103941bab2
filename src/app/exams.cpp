#include "app/exams.h"

#include <fmt/core.h>

#include <algorithm>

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

Json question_for(const Case& one, const CompareRequest& request) {
  Json question{{"op", one.op},
                {"pass", name_of(one.pass)},
                {"no_gradient", request.definition.no_gradient},
                {"dtype", one.dtype ? info(*one.dtype).name : ""},
                {"inputs", Json::array()},
                {"sizes", Json::object()},
                {"arguments", request.definition.arguments},
                {"in_place", request.definition.in_place},
                {"seed", request.timing.seed},
                {"memory_bytes", available_host_memory()}};
  for (const Input& input : one.inputs) question["inputs"].push_back(json_of(input));
  if (one.reference == kReplay) question["call"] = one.shape;
  if (one.is_builtin() || one.keys.empty()) return question;
  try {
    if (one.keys.find('=') != std::string::npos) {
      question["sizes"] = settings_from(one.keys);
    } else {
      question["shape"] = parse_shape(one.keys);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} shape '{}': {}", one.op, one.shape, error.what()));
  }
  return question;
}

/// Tells the definition its attributes, and the inputs that the user has left to the shape.
void add_signature(const Signature& signature, Json& question) {
  question["attributes"] = signature.attributes;
  question["names"] = names_of(signature.inputs);
  for (size_t i = 0; i < signature.inputs.size(); ++i) {
    const TensorSpec& spec = signature.inputs[i];
    Json& input = question["inputs"][i];
    if (input.contains("file")) return;  // It may hold several.
    input.update(
        {{"shape", spec.shape}, {"strides", spec.strides}, {"dtype", info(spec.dtype).name}});
    if (spec.name == "target" && !input.contains("values"))
      input["values"] = {0, signature.inputs.front().shape.back() - 1};
  }
}

double flops_of(const Case& one, const Signature& forward, const Definition& definition) {
  if (one.pass == Pass::kForward) return forward.flops;
  const double work = find_operator(one.op).backward_work;
  if (work == 0 || !definition.no_gradient.empty()) return 0;
  return forward.flops * (work + (one.pass == Pass::kBoth ? 1 : 0));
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
  exam.signature.attributes.merge(found.value("attributes", Settings()));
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

class ExamMaker {
 public:
  ExamMaker(const Case& one, const CompareRequest& request, Python& python,
            const FileSink& on_files)
      : case_(one), request_(request), python_(python), on_files_(on_files) {}

  Exam make(std::vector<std::string>& warnings) {
    if (case_.problem) return Exam::of(case_.problem);
    const bool has_files = std::ranges::any_of(case_.inputs, &Input::is_file);
    Exam exam = !case_.is_builtin()
                    ? own_exam(case_, request_, probe(question_for(case_, request_)))
                : case_.reference.empty() ? computed_exam(has_files)
                                          : defined_exam(has_files);
    if (answer_.empty()) return exam;
    const Json found = Json::parse(answer_);
    exam.inputs.clear();
    for (const Json& input : found.at("inputs")) exam.inputs.push_back(rule_in(input));
    exam.values_are_given = found.at("is_given");
    exam.definition = answer_;
    exam.on_files = on_files_;
    role_.needs_torch = found.at("needs_torch");
    exam.start_oracle = [&python = python_, role = role_](const SharedMemory& memory) {
      return python.start(role, &memory);
    };
    for (const Json& warning : found.at("warnings")) warnings.push_back(warning);
    return exam;
  }

 private:
  Exam computed_exam(bool has_files) {
    const auto [shape, dtype] = shape_and_type(has_files);
    Exam exam = Exam::of(make_problem(find_operator(case_.op), shape, dtype));
    for (size_t i = 0; !has_files && i < case_.inputs.size(); ++i)
      exam.inputs[i].values = case_.inputs[i].values;
    return exam;
  }

  Exam defined_exam(bool has_files) {
    const auto [shape, dtype] = shape_and_type(has_files);
    const Signature forward = make_signature(find_operator(case_.op), shape, dtype);
    Json question = question_for(case_, request_);
    add_signature(forward, question);
    Exam exam = own_exam(case_, request_, probe(question));
    exam.signature.shape = forward.shape;
    exam.signature.attributes = forward.attributes;
    exam.signature.flops = flops_of(case_, forward, request_.definition);
    return exam;
  }

  /// Of a built-in operator.
  std::pair<std::string, DType> shape_and_type(bool has_files) {
    const DType usual = case_.dtype.value_or(DType::kFloat32);
    if (case_.inputs.empty()) return {case_.keys, usual};
    std::vector<TensorSpec> specs;
    if (has_files) {
      specs = specs_in(probe(question_for(case_, request_), "").at("inputs"));
    } else {
      for (const Input& input : case_.inputs)
        specs.push_back({"", input.dtype.value_or(usual), input.shape});
    }
    return {shape_for_inputs(find_operator(case_.op), case_.keys, specs), specs.front().dtype};
  }

  Json probe(const Json& question) { return probe(question, case_.reference); }

  /// With no reference, it only reads the inputs.
  Json probe(const Json& question, const std::string& reference) {
    role_ = {
        .kind = "oracle", .reference = reference, .is_discovered = case_.reference_is_discovered};
    try {
      answer_ = python_.ask(role_, as_line({{"probe", question}}),
                            oracle_limit(request_.timing.timeout), on_files_);
    } catch (const Fault& fault) {
      throw InputError(fmt::format(
          "{}: {}{}", trim(case_.op + " " + case_.shape),
          fault.status() == Status::kUnsupported || reference.empty() ? "" : "the reference ",
          fault.what()));
    }
    return Json::parse(answer_);
  }

  const Case& case_;
  const CompareRequest& request_;
  Python& python_;
  const FileSink& on_files_;
  Role role_;
  std::string answer_;  ///< Of the last probe, if there was one.
};

}  // namespace

Exam make_exam(const Case& one, const CompareRequest& request, Python& python,
               const FileSink& on_files, std::vector<std::string>& warnings) {
  Exam exam = ExamMaker(one, request, python, on_files).make(warnings);
  exam.pass = one.pass;
  if (one.pass != Pass::kForward) exam.signature.attributes["pass"] = name_of(one.pass);
  exam.declare_in_place(request.definition.in_place);
  exam.tolerance = request.tolerance;
  if (!one.problem || exam.rewrites() || request.shard)
    require_memory(exam, available_host_memory());
  return exam;
}

}  // namespace opgauge
