#include "app/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/inputs.h"
#include "app/problem_files.h"
#include "app/suites.h"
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
  if (op.name == "add" || sizes.size() != 2 || shape.find_first_of("=,") != std::string::npos)
    return shape;
  if (op.name == "matmul") return join({sizes[0], sizes[1], sizes[1]}, "x");
  const char* more = op.name == "conv2d" ? ",k=16" : op.name == "pool3d" ? ",d=1" : "";
  return fmt::format("n=1,c=3,h={},w={},window=3,pad=1{}", sizes[0], sizes[1], more);
}

bool is_builtin_operator(const std::string& name) {
  return std::ranges::count(operators(), lowercase(name), &Operator::name) > 0;
}

class Planner {
 public:
  Planner(const CompareRequest& request, const Device& device, Discovery& discovery)
      : request_(request),
        definition_(request.definition),
        discovery_(discovery),
        available_(device.available_memory()),
        inputs_(parse_inputs(definition_.inputs)) {
    for (const std::string& name : request.dtypes) dtypes_.emplace_back(parse_dtype(name));
    if (dtypes_.empty()) dtypes_.emplace_back();
  }

  Plan plan() {
    check_definition();
    request_.suites.empty() ? plan_shapes() : plan_suites();
    if (!ignored_.empty()) {
      warnings_.push_back("Ignored in the suite, as no key of a shape: " +
                          join({ignored_.begin(), ignored_.end()}, ", ") + ".");
    }
    return {std::move(cases_), std::move(warnings_)};
  }

 private:
  void check_definition() const {
    const bool has_file = std::ranges::any_of(inputs_, &Input::is_file);
    if (definition_.needs_files && inputs_.empty()) {
      throw InputError("benchmark.input_mode is 'file': name the files with --input");
    }
    if (!request_.suites.empty() && (!inputs_.empty() || !definition_.reference.empty())) {
      throw InputError(
          "--suite runs built-in operators on random values: leave out --input and --reference");
    }
    if (!request_.dtypes.empty() && !inputs_.empty() && !has_file && !has_untyped_input()) {
      throw InputError("--dtype is for inputs that are given no type, and each --input has one");
    }
    if (!definition_.reference.empty() && request_.operators.size() > 1) {
      throw InputError("--reference defines one operator, and several are named");
    }
  }

  bool has_untyped_input() const {
    return std::ranges::any_of(inputs_,
                               [](const Input& one) { return !one.is_file() && !one.dtype; });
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
      throw InputError(fmt::format("name an operator to compare: {}; or a --suite or a --reference",
                                   join(names_of(operators()), ", ")));
    }
    if (request_.operators.empty()) plan_own("");
    for (const std::string& name : request_.operators) {
      definition_.reference.empty() && is_builtin_operator(name) ? plan_builtin(find_operator(name))
                                                                 : plan_own(name);
    }
  }

  void plan_builtin(const Operator& op) {
    if (!definition_.arguments.empty()) {
      throw InputError(
          fmt::format("--arg is for a --reference; {} has its keys in --shape", op.name));
    }
    std::vector<std::string> sweeps = request_.shapes;
    if (sweeps.empty()) sweeps = inputs_.empty() ? op.default_shapes : std::vector<std::string>{""};
    for (const std::string& sweep : sweeps) {
      for (const std::string& shape : expand_sweeps(sweep)) {
        for (const auto dtype : dtypes_for(inputs_.empty() || has_untyped_input())) {
          const std::string full = request_.short_shapes ? lengthened(op, shape) : shape;
          add(inputs_.empty() ? case_of(op, full, dtype.value_or(DType::kFloat32))
                              : Case{op.name, full, dtype});
        }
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
      const bool is_sizes = !shape.empty() && shape.find('=') == std::string::npos;
      for (const auto dtype : dtypes_for(is_sizes || has_untyped_input())) {
        base.shape = shape;
        base.dtype = dtype;
        add(base);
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
      std::vector<std::string> names = names_of(operators());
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
    if (found.empty() || (inputs_.empty() && request_.shapes.empty())) {
      throw InputError(fmt::format(
          "{} is not built in, but was found as {}. Give each of its inputs, as in --input "
          "8x4096:float16, and a --reference that runs here",
          name, example));
    }
    if (definition_.reference.empty()) {
      warnings_.push_back(
          fmt::format("With no --reference, {} is taken to be right.", found.front().target));
    }
    return found.front().target;
  }

  void plan_suites() {
    if (!request_.shapes.empty()) {
      throw InputError(
          "--suite brings its own shapes: leave out --shape, or give the suite "
          "options, as in --suite resnet50,batch=8");
    }
    for (const std::string& name : request_.operators) operators_.push_back(&find_operator(name));
    Workload items;
    for (const std::string& suite : request_.suites) {
      std::ranges::move(load_suite(suite), std::back_inserter(items));
    }
    for (size_t total = 0; total < dtypes_.size(); ++total) {
      known_.clear();
      for (const WorkItem& item : items) {
        try {
          add_item(item, total);
        } catch (const InputError& error) {
          throw InputError(fmt::format("{}: {}", item.origin, error.what()));
        }
      }
    }
    if (cases_.empty()) {
      throw InputError(fmt::format("{} has no call{}{}", join_with_and(request_.suites),
                                   operators_.empty() ? "" : " of ",
                                   join(request_.operators, " or ")));
    }
  }

  void add_item(const WorkItem& item, size_t total) {
    if (item.op.empty() && operators_.size() != 1) {
      throw InputError("no operator: give the case an op, or name one on the command line");
    }
    const Operator& op = item.op.empty() ? *operators_.front() : find_operator(item.op);
    if (item.count == 0 || (!operators_.empty() && std::ranges::count(operators_, &op) == 0))
      return;
    const DType dtype =
        dtypes_[total].value_or(item.dtype.empty() ? DType::kFloat32 : parse_dtype(item.dtype));
    for (const std::string& shape : expand_sweeps(shape_of(item, op))) {
      count_case();
      Case one = case_of(op, shape, dtype);
      one.part = SuitePart{item.name, 0};
      one.total = total;
      const auto [known, is_new] = known_.try_emplace({op.name, one.shape, dtype}, cases_.size());
      if (is_new) add(std::move(one));
      if (auto& part = cases_[known->second].part) part->count += item.count;
    }
  }

  /// A table may well have columns of its own. One that could be a slip for a key is refused.
  std::string shape_of(const WorkItem& item, const Operator& op) {
    std::vector<std::string> known = op.keys;
    known.insert(known.end(), {"count", "dtype"});
    std::string shape = item.shape;
    for (const auto& [key, value] : item.keys) {
      if (std::ranges::count(op.keys, key) > 0) {
        shape += fmt::format("{}{}={}", shape.empty() ? "" : ",", key, value);
      } else if (nearest_name(key, known)) {
        throw InputError(unknown_name("field", key, known));
      } else {
        ignored_.insert(fmt::format("'{}' of {}", key, op.name));
      }
    }
    return shape;
  }

  Case case_of(const Operator& op, const std::string& shape, DType dtype) const {
    const std::shared_ptr<const Problem> problem = make_problem(op, shape, dtype);
    require_memory(Exam::of(problem), available_);
    return {op.name, problem->signature().shape, dtype, problem};
  }

  void add(Case one) {
    if (cases_.size() == kMostCases)
      throw InputError(fmt::format("a run has at most {} cases", kMostCases));
    cases_.push_back(std::move(one));
  }

  /// Repeats merge into one case, but each takes time to read.
  void count_case() {
    constexpr size_t kMostListed = 20 * kMostCases;
    if (++listed_ > kMostListed) {
      throw InputError(
          fmt::format("a run's suites list at most {} shapes, repeats included", kMostListed));
    }
  }

  const CompareRequest& request_;
  const Definition& definition_;
  Discovery& discovery_;
  int64_t available_;
  std::vector<Input> inputs_;
  std::vector<const Operator*> operators_;
  std::vector<std::optional<DType>> dtypes_;  ///< One that is absent leaves the type to each case.
  std::vector<Case> cases_;
  std::map<std::tuple<std::string, std::string, DType>, size_t> known_;
  std::set<std::string> ignored_;
  std::vector<std::string> warnings_;
  size_t listed_ = 0;
};

}  // namespace

Plan plan_cases(const CompareRequest& request, const Device& device, Discovery& discovery) {
  return Planner(request, device, discovery).plan();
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
