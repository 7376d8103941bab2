#include "app/profile_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "app/profiles.h"
#include "app/sweep.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace {

using Row = Projection::Row;

constexpr Top kUsualTop{.count = 30, .share = 0.9};

struct Family {
  std::string_view name;  ///< Of the vendor.
  const char* device;
  const char* driver_file;
  const char* in_words;
};

constexpr auto kFamilies = std::to_array<Family>({
    {"nvidia", "cuda", "/dev/nvidiactl", "an NVIDIA GPU"},
    {"amd", "hip", "/dev/kfd", "an AMD GPU"},
    {"ascend", "npu", "/dev/davinci_manager", "an Ascend NPU"},
    {"cpu", "cpu", "", "a CPU"},
});

const Family* family_of(const Projection& work) {
  const auto* found = std::ranges::find(kFamilies, work.vendor, &Family::name);
  return found == kFamilies.end() ? nullptr : found;
}

void refuse_conflicts(const CompareRequest& request) {
  const Definition& definition = request.definition;
  if (!request.shapes.empty() || !request.suites.empty() || !definition.inputs.empty() ||
      !definition.reference.empty() || !definition.passes.empty() ||
      !definition.arguments.empty() || !definition.in_place.empty() ||
      !definition.no_gradient.empty()) {
    throw InputError(
        "--from brings its own cases: leave out --shape, --suite, --input, --reference, --pass, "
        "--arg, --in-place and --no-grad");
  }
  if (request.dtypes.size() > 1) throw InputError("--from takes one --dtype at most");
}

class ProfilePlanner {
 public:
  ProfilePlanner(const CompareRequest& request, int64_t available, Python& python)
      : request_(request), available_(available), python_(python), work_(*request.from.work) {
    for (const std::string& name : request.operators)
      wanted_.insert(is_replayed(name) ? name : find_operator(name).name);
    if (!request.dtypes.empty()) dtype_ = parse_dtype(request.dtypes[0]);
  }

  Plan plan() {
    std::vector<Row> rows = joined(std::exchange(work_.rows, {}));
    Seconds whole = wanted_.empty() ? work_.total : Seconds(0);
    for (const Row& row : rows) whole += wanted_.empty() ? Seconds(0) : row.time;
    const Top top = request_.from.top.is_given() ? request_.from.top : kUsualTop;
    Seconds taken{0};
    for (size_t i = 0; i < rows.size(); ++i) {
      Row& row = rows[i];
      const bool is_full = top.is_reached(std::ssize(plan_.cases), taken / whole) ||
                           plan_.cases.size() == kMostCases;
      const std::string obstacle =
          is_full ? "it is past --top" : torch_obstacle(std::span(rows).subspan(i));
      if (!obstacle.empty()) {
        work_.leave_out(row, obstacle);
        continue;
      }
      add_case(case_for(row), plan_);
      taken += row.time;
      work_.rows.push_back(std::move(row));
    }
    work_.sort_uncovered();
    if (plan_.cases.empty()) refuse_empty();
    plan_.projection = std::move(work_);
    return std::move(plan_);
  }

 private:
  Case case_for(const Row& row) const {
    Case one = row.is_replay()
                   ? replay_case(row.op, row.shape, Pass::kForward)
                   : builtin_case(find_operator(row.op), row.shape,
                                  dtype_.value_or(parse_dtype(row.dtype)), row.pass, available_);
    one.part = SuitePart{row.name, row.calls};
    return one;
  }

  /// Spells the row as its case does, or says why it has none.
  std::string settle(Row& row) const {
    if (!wanted_.empty() && !wanted_.contains(row.op)) return "it was not asked for";
    try {
      const Case one = case_for(row);
      if (!one.problem && (request_.from.is_for_native || request_.instances))
        return "it has no native kernel";
      row.shape = one.shape;
      if (one.dtype) row.dtype = info(*one.dtype).name;
      return "";
    } catch (const InputError& error) {
      return lines_of(error.what()).at(0);
    }
  }

  /// Those that come to the same case are one row.
  std::vector<Row> joined(std::vector<Row> given) {
    std::vector<Row> rows;
    std::map<std::string, size_t> places;
    for (Row& row : given) {
      if (const std::string obstacle = settle(row); !obstacle.empty()) {
        work_.leave_out(row, obstacle);
      } else if (const auto [place, is_new] = places.try_emplace(row.title(), rows.size());
                 is_new) {
        rows.push_back(std::move(row));
      } else {
        rows[place->second].calls += row.calls;
        rows[place->second].time += row.time;
      }
    }
    std::ranges::sort(rows, {}, [&](const Row& row) { return std::pair(-row.time, row.title()); });
    return rows;
  }

  /// For the first of the rows. Python is asked about many at once, and only if it is needed.
  std::string torch_obstacle(std::span<const Row> rows) {
    constexpr size_t kAskedAtOnce = 256;
    const auto needs_torch = [](const Row& row) {
      return row.is_replay() || row.pass != Pass::kForward ||
             find_operator(row.op).parse == nullptr;
    };
    if (!needs_torch(rows[0])) return "";
    if (!no_torch_.empty()) return no_torch_;
    if (const auto known = answers_.find(rows[0].title()); known != answers_.end())
      return known->second;
    rows = rows.first(std::min(rows.size(), kAskedAtOnce));
    nlohmann::json calls = nlohmann::json::array();
    for (const Row& row : rows) calls.push_back({row.op, row.shape});
    try {
      const auto answers = nlohmann::json::parse(python_.ask(
          {.needs_torch = true}, as_line({{"obstacles", calls}}), Seconds(120), ignore_files));
      for (size_t i = 0; i < rows.size(); ++i) answers_[rows[i].title()] = answers.at(i);
      return answers.at(0);
    } catch (const Fault& fault) {
      plan_.warnings.push_back(
          fmt::format("Without torch, only the built-in kernels' operators run: {}", fault.what()));
      return no_torch_ = "it needs torch";
    }
  }

  [[noreturn]] void refuse_empty() const {
    std::string text =
        fmt::format("{}: it has no call{}{} that can run here", work_.path,
                    wanted_.empty() ? "" : " of ", join({wanted_.begin(), wanted_.end()}, " or "));
    for (const auto& one :
         std::span(work_.uncovered).first(std::min<size_t>(5, work_.uncovered.size()))) {
      text += fmt::format("\n  {} ({}): {}", one.name, share_text(work_.share_of(one.time)),
                          one.reason);
    }
    throw InputError(text);
  }

  const CompareRequest& request_;
  int64_t available_;
  Python& python_;
  Projection work_;
  std::set<std::string> wanted_;
  std::optional<DType> dtype_;
  std::map<std::string, std::string> answers_;
  std::string no_torch_;
  Plan plan_;
};

/// Empty if they may well be the same.
std::string other_device_warning(const Projection& work, const Environment& here) {
  const Family* family = family_of(work);
  const std::string ours = here.device_name.value_or(here.device == "cpu" ? "a CPU" : here.device);
  const bool is_same_kind = family != nullptr && here.device.starts_with(family->device);
  if (is_same_kind && (work.chip.empty() || !here.device_name || work.chip == ours)) return "";
  const std::string theirs = !work.chip.empty()  ? work.chip
                             : family != nullptr ? family->in_words
                                                 : "another device";
  return fmt::format(
      "The profile is from {}, and this run is on {}: its winners and savings may not hold there.",
      theirs, ours);
}

}  // namespace

CompareRequest with_profile(CompareRequest request, const Log& log) {
  ProfileChoice& from = request.from;
  if (!from.is_given()) {
    if (from.top.is_given()) throw InputError("--top needs --from");
    return request;
  }
  refuse_conflicts(request);
  from.work = std::make_shared<Projection>(read_work(from.path, log));
  const Family* family = family_of(*from.work);
  std::error_code error;
  if (from.follows_device && request.device.is_cpu() && family != nullptr &&
      std::filesystem::exists(family->driver_file, error)) {
    request.device.name = family->device;
  }
  return request;
}

Plan plan_profile(const CompareRequest& request, int64_t available, Python& python) {
  return ProfilePlanner(request, available, python).plan();
}

std::vector<std::string> projection_warnings(const Projection& projection,
                                             const Environment& here) {
  constexpr double kLikeSpeed = 2;
  std::vector<std::string> warnings{other_device_warning(projection, here)};
  Seconds then{0};
  Seconds now{0};
  std::set<std::string> assumptions;
  for (const Row& row : projection.rows) {
    if (!row.assumption.empty()) assumptions.insert(row.assumption);
    if (!row.winner || row.winner->baseline != "torch") continue;
    then += row.time;
    now += row.winner->baseline_time * row.calls;
  }
  if (warnings[0].empty() && (now > kLikeSpeed * then || then > kLikeSpeed * now)) {
    warnings[0] = fmt::format(
        "torch takes {} here for calls that took {} in the profile: it may be from another machine "
        "or number of threads, and the saving may not hold there.",
        duration_text(1e9 * now.count()), duration_text(1e9 * then.count()));
  }
  if (!assumptions.empty())
    warnings.push_back("Assumed: " + join({assumptions.begin(), assumptions.end()}, "; ") + ".");
  std::erase(warnings, "");
  return warnings;
}

}  // namespace opgauge
