#include "app/cases.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/problem_files.h"
#include "app/profile_cases.h"
#include "app/suite_cases.h"
#include "app/sweep.h"
#include "base/error.h"
#include "base/text.h"
#include "measure/workspace.h"
#include "ops/operators.h"

namespace opgauge {
namespace {

/// What two numbers mean in a configuration, where one list of shapes serves every operator.
std::string lengthened(const Operator& op, const std::string& shape) {
  const std::vector<std::string> sizes = split_sizes(shape);
  if (op.name == "add" || op.parse == nullptr || sizes.size() != 2 ||
      shape.find_first_of("=,") != std::string::npos)
    return shape;
  if (op.name == "matmul") return join({sizes[0], sizes[1], sizes[1]}, "x");
  const char* more = op.name == "conv2d" ? ",k=16" : op.name == "pool3d" ? ",d=1" : "";
  return fmt::format("n=1,c=3,h={},w={},window=3,pad=1{}", sizes[0], sizes[1], more);
}

bool is_untyped(const Input& input) { return !input.is_file() && !input.dtype; }

std::string reference_for(const Operator& op, Pass pass) {
  return op.parse == nullptr || pass != Pass::kForward ? kDefinitions : "";
}

class Planner {
 public:
  Planner(const CompareRequest& request, int64_t available, Discovery& discovery)
      : request_(request),
        definition_(request.definition),
        discovery_(discovery),
        available_(available) {
    for (const std::string& name : request.dtypes) dtypes_.emplace_back(parse_dtype(name));
    if (dtypes_.empty()) dtypes_.emplace_back();
    if (passes_.empty()) passes_ = {Pass::kForward};
  }

  Plan plan() {
    check_definition();
    if (!request_.suites.empty()) return plan_suites(request_, dtypes_, passes_, available_);
    plan_shapes();
    return std::move(plan_);
  }

 private:
  void check_definition() const {
    if (definition_.needs_files && definition_.inputs.empty()) {
      throw InputError("benchmark.input_mode is 'file': name the files with --input");
    }
    if (!request_.suites.empty() &&
        (!definition_.inputs.empty() || !definition_.reference.empty())) {
      throw InputError(
          "--suite runs built-in operators on random values: leave out --input and --reference");
    }
    if (!definition_.reference.empty() && request_.operators.size() > 1) {
      throw InputError("--reference defines one operator, and several are named");
    }
    const bool is_forward_only = std::ranges::count(passes_, Pass::kForward) == std::ssize(passes_);
    if (is_forward_only && !definition_.no_gradient.empty()) {
      throw InputError("--no-grad is for --pass backward or --pass both");
    }
    if (!is_forward_only && request_.instances) {
      throw InputError("--instances is for the forward pass");
    }
  }

  /// The case with that shape, and the inputs that it makes.
  Case shaped(Case one, const std::string& shape) const {
    one.shape = one.keys = shape;
    one.inputs = parse_inputs(definition_.inputs, one.keys);
    if (!request_.dtypes.empty() && !one.inputs.empty() &&
        std::ranges::none_of(one.inputs, &Input::is_file) &&
        std::ranges::none_of(one.inputs, is_untyped)) {
      throw InputError("--dtype is for inputs that are given no type, and each --input has one");
    }
    return one;
  }

  /// `is_open` says whether the case leaves its type to the request.
  std::vector<std::optional<DType>> dtypes_for(bool is_open) const {
    if (!request_.dtypes.empty() || request_.default_dtypes.empty() || !is_open) return dtypes_;
    std::vector<std::optional<DType>> dtypes;
    dtypes.reserve(request_.default_dtypes.size());
    for (const std::string& name : request_.default_dtypes) dtypes.emplace_back(parse_dtype(name));
    return dtypes;
  }

  void plan_shapes() {
    if (request_.operators.empty() && definition_.reference.empty()) {
      throw InputError(
          fmt::format("name an operator to compare: {}; or give --from, --suite or --reference",
                      join(names_of(all_operators()), ", ")));
    }
    if (request_.operators.empty()) plan_own("");
    for (const std::string& name : request_.operators) {
      if (is_replayed(name) && definition_.reference.empty()) {
        plan_replay(name);
      } else {
        is_builtin(name) ? plan_builtin(find_operator(name)) : plan_own(name);
      }
    }
  }

  void plan_replay(const std::string& name) {
    if (request_.shapes.empty() || !definition_.inputs.empty() || !request_.dtypes.empty() ||
        request_.instances) {
      throw InputError(
          name +
          " takes all its arguments from --shape, as in aten::sum --shape '64x512:float32;[1]'");
    }
    for (const std::string& call : request_.shapes) {
      for (const Pass pass : passes_) add_case(replay_case(name, call, pass), plan_);
    }
  }

  /// A function that is discovered comes before torch's definition of the same name.
  bool is_builtin(const std::string& name) {
    if (std::ranges::count(all_operators(), lowercase(name), &Operator::name) == 0) return false;
    if (!definition_.reference.empty()) return lowercase(definition_.reference) == "torch";
    if (find_operator(name).parse != nullptr) return true;
    return (definition_.inputs.empty() && request_.shapes.empty()) ||
           std::ranges::count(discovery_.functions_for(name), "", &Discovery::Function::obstacle) ==
               0;
  }

  void plan_builtin(const Operator& op) {
    if (request_.instances && op.parse == nullptr) {
      throw InputError(fmt::format("--instances: {} has no native kernel", op.name));
    }
    if (!definition_.arguments.empty()) {
      throw InputError(
          fmt::format("--arg is for a --reference; {} has its keys in --shape", op.name));
    }
    std::vector<std::string> sweeps = request_.shapes;
    if (sweeps.empty())
      sweeps = definition_.inputs.empty() ? op.default_shapes : std::vector<std::string>{""};
    for (const std::string& sweep : sweeps) {
      for (const std::string& shape : expand_sweeps(sweep)) {
        add_builtin(op, shaped({op.name}, request_.short_shapes ? lengthened(op, shape) : shape));
      }
    }
  }

  void add_builtin(const Operator& op, Case one) {
    for (const auto dtype :
         dtypes_for(one.inputs.empty() || std::ranges::any_of(one.inputs, is_untyped))) {
      for (const Pass pass : passes_) {
        one.dtype = dtype;
        one.pass = pass;
        one.reference = reference_for(op, pass);
        add_case(one.inputs.empty() ? builtin_case(op, one.shape, dtype.value_or(DType::kFloat32),
                                                   pass, available_)
                                    : one,
                 plan_);
      }
    }
  }

  void plan_own(const std::string& name) {
    if (request_.instances) throw InputError("--instances is for the built-in operators");
    Case base{.op = name};
    // A problem's file may stand where its name would.
    const bool is_file =
        definition_.reference.empty() && name.find_first_of("./") != std::string::npos;
    if (is_file) {
      base.reference = resolve_reference(name);
    } else if (definition_.reference.empty() ||
               discovery_.backend(definition_.reference) != nullptr) {
      base.reference = discovered_reference(name);
      base.reference_is_discovered = true;
    } else {
      base.reference = resolve_reference(definition_.reference);
    }
    if (name.empty() || is_file) base.op = operator_name_for(base.reference);
    for (const std::string& shape : shapes_for(base.reference)) {
      Case one = shaped(base, shape);
      const bool is_sizes = !shape.empty() && shape.find('=') == std::string::npos;
      for (const auto dtype : dtypes_for(is_sizes || std::ranges::any_of(one.inputs, is_untyped))) {
        for (const Pass pass : passes_) {
          one.dtype = dtype;
          one.pass = pass;
          add_case(one, plan_);
        }
      }
    }
  }

  std::vector<std::string> shapes_for(const std::string& reference) const {
    std::vector<std::string> shapes;
    if (request_.shapes.empty()) shapes = listed_cases(reference, {"tests", "benchmarks"});
    for (const std::string& sweep : request_.shapes) {
      const std::vector<std::string> listed = listed_cases(reference, {sweep});
      std::ranges::copy(listed.empty() ? expand_sweeps(sweep) : listed, std::back_inserter(shapes));
    }
    if (shapes.empty()) shapes.emplace_back();
    return shapes;
  }

  /// With no reference named, the first implementation that was found stands in for one.
  std::string discovered_reference(const std::string& name) {
    std::vector<Discovery::Function> found = discovery_.functions_for(name);
    if (found.empty()) {
      std::vector<std::string> names = names_of(all_operators());
      for (const Discovery::Function& one : discovery_.functions()) {
        if (std::ranges::count(names, one.op) == 0) names.push_back(one.op);
      }
      throw InputError(unknown_name("operator", name, names) +
                       "\nFor an operator of your own, give its --reference and each --input.");
    }
    const std::string example = found.front().target;
    std::erase_if(found, [&](const Discovery::Function& one) {
      return !one.obstacle.empty() ||
             (!definition_.reference.empty() && one.backend != definition_.reference);
    });
    if (found.empty() || (definition_.inputs.empty() && request_.shapes.empty())) {
      throw InputError(fmt::format(
          "{} is not built in, but was found as {}. Give each of its inputs, as in --input "
          "8x4096:float16, and a --reference that runs here",
          name, example));
    }
    if (definition_.reference.empty()) {
      const bool is_defined =
          std::ranges::count(all_operators(), lowercase(name), &Operator::name) > 0;
      plan_.warnings.push_back(
          fmt::format("With no --reference, {} is taken to be right.{}", found.front().target,
                      is_defined ? " --reference torch takes the built-in definition." : ""));
    }
    return found.front().target;
  }

  const CompareRequest& request_;
  const Definition& definition_;
  Discovery& discovery_;
  int64_t available_;
  std::vector<std::optional<DType>> dtypes_;  ///< One that is absent leaves the type to each case.
  std::vector<Pass> passes_ = definition_.passes;
  Plan plan_;
};

}  // namespace

Plan plan_cases(const CompareRequest& request, const Device& device, Python& python,
                Discovery& discovery) {
  // All shards must make the same plan, whatever each node has free. An exam checks it again.
  const int64_t available = request.shard ? INT64_MAX : device.available_memory();
  return request.from.is_given() ? plan_profile(request, available, python)
                                 : Planner(request, available, discovery).plan();
}

Case replay_case(const std::string& op, const std::string& call, Pass pass) {
  return {.op = op, .shape = call, .reference = kReplay, .pass = pass};
}

std::string Case::title() const {
  return CaseResult{
      .op = op, .shape = shape, .dtype = std::string(dtype ? info(*dtype).name : ""), .pass = pass}
      .title();
}

Case builtin_case(const Operator& op, const std::string& shape, DType dtype, Pass pass,
                  int64_t available) {
  Case one{.op = op.name, .dtype = dtype, .reference = reference_for(op, pass), .pass = pass};
  if (one.reference.empty()) one.problem = make_problem(op, shape, dtype);
  const Signature signature =
      one.problem ? one.problem->signature() : make_signature(op, shape, dtype);
  require_memory({.signature = signature}, available);
  one.shape = one.keys = signature.shape;
  return one;
}

void add_case(Case one, Plan& plan) {
  if (plan.cases.size() == kMostCases)
    throw InputError(fmt::format("a run has at most {} cases", kMostCases));
  plan.cases.push_back(std::move(one));
}

void require_memory(const Exam& exam, int64_t available) {
  const double needed = Workspace::bytes_needed(exam);
  if (needed <= static_cast<double>(available)) return;
  const Signature& signature = exam.signature;
  throw InputError(fmt::format("{} {} {} needs {} of memory for its tensors, and {} is available",
                               signature.op, signature.shape, info(signature.dtype).name,
                               format_bytes(needed), format_bytes(static_cast<double>(available))));
}

}  // namespace opgauge
