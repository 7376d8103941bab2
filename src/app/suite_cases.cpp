#include "app/suite_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/suites.h"
#include "app/sweep.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

class SuitePlanner {
 public:
  SuitePlanner(const CompareRequest& request, int64_t available)
      : request_(request), available_(available) {}

  Plan plan(const std::vector<std::optional<DType>>& dtypes, const std::vector<Pass>& passes) {
    if (!request_.shapes.empty()) {
      throw InputError(
          "--suite brings its own shapes: leave out --shape, or give the suite "
          "options, as in --suite resnet50,batch=8");
    }
    for (const std::string& name : request_.operators) operators_.push_back(&find_operator(name));
    WorkItems items;
    for (const std::string& suite : request_.suites) {
      std::ranges::move(load_suite(suite), std::back_inserter(items));
    }
    for (const std::optional<DType> dtype : dtypes) {
      for (const Pass pass : passes) add_total(items, dtype, pass);
    }
    if (plan_.cases.empty()) {
      throw InputError(fmt::format("{} has no call{}{}", join_with_and(request_.suites),
                                   operators_.empty() ? "" : " of ",
                                   join(request_.operators, " or ")));
    }
    if (!ignored_.empty()) {
      plan_.warnings.push_back("Ignored in the suite, as no key of a shape: " +
                               join({ignored_.begin(), ignored_.end()}, ", ") + ".");
    }
    return std::move(plan_);
  }

 private:
  void add_total(const WorkItems& items, std::optional<DType> dtype, Pass pass) {
    known_.clear();
    for (const WorkItem& item : items) {
      try {
        add_item(item, dtype, pass);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", item.origin, error.what()));
      }
    }
    ++total_;
  }

  void add_item(const WorkItem& item, std::optional<DType> chosen, Pass pass) {
    if (item.op.empty() && operators_.size() != 1) {
      throw InputError("no operator: give the case an op, or name one on the command line");
    }
    const Operator& op = item.op.empty() ? *operators_.front() : find_operator(item.op);
    if (item.count == 0 || (!operators_.empty() && std::ranges::count(operators_, &op) == 0))
      return;
    const DType dtype =
        chosen.value_or(item.dtype.empty() ? DType::kFloat32 : parse_dtype(item.dtype));
    for (const std::string& shape : expand_sweeps(shape_of(item, op))) {
      count_case();
      Case one = builtin_case(op, shape, dtype, pass, available_);
      one.part = SuitePart{item.name, 0};
      one.total = total_;
      const auto [known, is_new] =
          known_.try_emplace({op.name, one.shape, dtype}, plan_.cases.size());
      if (is_new) add_case(std::move(one), plan_);
      if (auto& part = plan_.cases[known->second].part) part->count += item.count;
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

  /// Repeats merge into one case, but each takes time to read.
  void count_case() {
    constexpr size_t kMostListed = 20 * kMostCases;
    if (++listed_ > kMostListed) {
      throw InputError(
          fmt::format("a run's suites list at most {} shapes, repeats included", kMostListed));
    }
  }

  const CompareRequest& request_;
  int64_t available_;
  std::vector<const Operator*> operators_;
  Plan plan_;
  size_t total_ = 0;
  std::map<std::tuple<std::string, std::string, DType>, size_t> known_;
  std::set<std::string> ignored_;
  size_t listed_ = 0;
};

}  // namespace

Plan plan_suites(const CompareRequest& request, const std::vector<std::optional<DType>>& dtypes,
                 const std::vector<Pass>& passes, int64_t available) {
  return SuitePlanner(request, available).plan(dtypes, passes);
}

}  // namespace opgauge
