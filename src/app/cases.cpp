#include "app/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/suites.h"
#include "app/sweep.h"
#include "base/error.h"
#include "base/text.h"
#include "measure/race.h"
#include "ops/operators.h"

namespace opgauge {
namespace {

class Planner {
 public:
  Planner(const CompareRequest& request, const Device& device)
      : request_(request), available_(static_cast<double>(device.available_memory())) {
    for (const std::string& name : request.operators) operators_.push_back(&find_operator(name));
    for (const std::string& name : request.dtypes) dtypes_.emplace_back(parse_dtype(name));
    if (dtypes_.empty()) dtypes_.emplace_back();
  }

  Plan plan() {
    request_.suites.empty() ? plan_shapes() : plan_suites();
    if (ignored_.empty()) return {std::move(cases_)};
    return {std::move(cases_),
            {"Ignored in the suite, as no key of a shape: " +
             join({ignored_.begin(), ignored_.end()}, ", ") + "."}};
  }

 private:
  void plan_shapes() {
    if (operators_.empty()) {
      throw InputError(fmt::format("name an operator to compare: {}; or a --suite",
                                   join(names_of(operators()), ", ")));
    }
    for (const Operator* op : operators_) {
      for (const std::string& sweep :
           request_.shapes.empty() ? op->default_shapes : request_.shapes) {
        for (const std::string& shape : expand_sweeps(sweep)) {
          for (const auto dtype : dtypes_)
            add({checked_problem(*op, shape, dtype.value_or(DType::kFloat32))});
        }
      }
    }
  }

  void plan_suites() {
    if (!request_.shapes.empty()) {
      throw InputError(
          "--suite brings its own shapes: leave out --shape, or give the suite "
          "options, as in --suite resnet50,batch=8");
    }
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
      std::unique_ptr<Problem> problem = checked_problem(op, shape, dtype);
      const auto [known, is_new] =
          known_.try_emplace({op.name, problem->signature().shape, dtype}, cases_.size());
      if (is_new) add({std::move(problem), SuitePart{item.name, 0}, total});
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

  std::unique_ptr<Problem> checked_problem(const Operator& op, const std::string& shape,
                                           DType dtype) const {
    std::unique_ptr<Problem> problem = make_problem(op, shape, dtype);
    const Signature& signature = problem->signature();
    const double needed = race_memory(signature);
    if (needed <= available_) return problem;
    throw InputError(fmt::format(
        "{} {} {} needs {} of memory for its tensors and their reference, and {} is available",
        signature.op, signature.shape, info(dtype).name, format_bytes(needed),
        format_bytes(available_)));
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
  double available_;
  std::vector<const Operator*> operators_;
  std::vector<std::optional<DType>> dtypes_;  ///< One that is absent leaves the type to each case.
  std::vector<Case> cases_;
  std::map<std::tuple<std::string, std::string, DType>, size_t> known_;
  std::set<std::string> ignored_;
  size_t listed_ = 0;
};

}  // namespace

Plan plan_cases(const CompareRequest& request, const Device& device) {
  return Planner(request, device).plan();
}

}  // namespace opgauge
