#include "app/tensile.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/profile_cases.h"
#include "app/profiles.h"
#include "app/tensile_profile.h"
#include "app/tensile_shard.h"
#include "base/error.h"
#include "base/parallel.h"
#include "tensile/call_log.h"
#include "tensile/kernel_table.h"
#include "tensile/planner.h"
#include "tensile/platform.h"
#include "tensile/run_folder.h"
#include "tensile/size_grid.h"
#include "tensile/winners.h"

namespace opgauge {
namespace {

using tensile::Warnings;

/// The file's, under the request's.
tensile::Settings settings_of(const TensileRequest& request, Warnings& warnings) {
  constexpr int64_t kValidatedElements = 1024;
  tensile::Settings settings;
  if (!request.settings_file.empty()) {
    settings = tensile::read_settings(request.settings_file, warnings);
  }
  if (!request.architecture.empty()) settings.gpu = tensile::gpu_named(request.architecture);
  if (!request.target.empty()) settings.target = &tensile::target_named(request.target);
  if (request.validates && settings.elements_to_validate == 0) {
    settings.elements_to_validate = kValidatedElements;
  }
  return settings;
}

tensile::Gpu gpu_of(const tensile::Settings& settings, const std::string& file) {
  if (settings.gpu) return *settings.gpu;
  if (const auto gpu = tensile::gpu_in_file_name(file)) return *gpu;
  throw InputError(fmt::format(
      "{}: name the architecture (gfx90a, gfx942 or gfx950) with --arch, in the file's name, or "
      "with an ARCH key in the settings",
      file));
}

std::vector<tensile::Problem> problems_of(const tensile::Settings& settings, int compute_units) {
  std::vector<GemmSize> sizes = settings.sizes;
  if (settings.uses_grid) sizes = tensile::grid_sizes(settings, compute_units);
  if (sizes.empty()) sizes = {settings.single_size};
  const tensile::ProblemType type = settings.problem_type();
  std::vector<tensile::Problem> problems;
  problems.reserve(sizes.size());
  for (const GemmSize& size : sizes) problems.push_back({type, size});
  return problems;
}

void write_files(tensile::Planner& planner, const tensile::Settings& settings,
                 const TensileRequest& request, Warnings& warnings) {
  TuningPlan& plan = planner.plan();
  tensile::RunFolder folder(request.folder);
  std::vector<std::string> names;
  names.reserve(plan.configs.size());
  for (const TuningPlan::Config& config : plan.configs) names.push_back(config.name);
  const Shard shard = request.shard.value_or(Shard());
  parallel_for(std::ssize(names), [&](int64_t i) {
    if (shard.has(i)) folder.draft(names[i], planner.text_of(i));
  });
  std::vector<std::string> inputs = request.logs;
  inputs.insert(inputs.end(), {request.settings_file, request.prior_file});
  plan.files = folder.commit(names, shard, settings, inputs, warnings);
  plan.folder = request.folder;
}

/// Several problem types can give the same one.
Warnings without_repeats(Warnings warnings) {
  std::set<std::string> seen;
  std::erase_if(warnings, [&](const std::string& one) { return !seen.insert(one).second; });
  return warnings;
}

/// For the mistakes that lie in no single line.
template <typename Work>
auto blaming(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace

TuningPlan plan_tuning(const TensileRequest& request, const Log& log) {
  const bool is_from_logs = !request.logs.empty();
  const std::string& file =
      request.settings_file.empty() ? request.logs.at(0) : request.settings_file;
  Warnings warnings;
  tensile::Settings settings = settings_of(request, warnings);
  const tensile::Prior prior = tensile::read_prior(request.prior_file);
  std::optional<Projection> work;
  if (std::ranges::any_of(request.logs, is_profile)) {
    if (request.logs.size() > 1) throw InputError("--from takes one profile, or logs");
    work = read_work(request.logs[0], log);
    if (!settings.gpu) settings.gpu = tensile::gpu_in_file_name(work->chip);
  }
  std::vector<tensile::Problem> problems =
      work ? take_gemms(*work, request.top) : tensile::read_call_logs(request.logs, warnings);
  const tensile::Gpu gpu = gpu_of(settings, file);
  if (is_from_logs && (settings.uses_grid || !settings.sizes.empty())) {
    warnings.emplace_back("the logs' sizes and types take the place of the settings' own");
    settings.uses_grid = false;
  }
  tensile::Planner planner = blaming(file, [&] {
    if (!is_from_logs) {
      problems = problems_of(settings, settings.compute_units.value_or(gpu.compute_units));
    }
    const tensile::Platform platform = tensile::platform_for(gpu, problems, settings, warnings);
    return tensile::Planner(std::move(problems), platform, settings, prior,
                            {is_from_logs, work ? Top() : request.top, request.explains}, warnings);
  });
  if (!request.folder.empty()) write_files(planner, settings, request, warnings);
  TuningPlan& plan = planner.plan();
  if (work) {
    note_left_out(plan, *work);
    const auto recorded = tensile::gpu_in_file_name(work->chip);
    const bool is_same = recorded && recorded->architecture == gpu.architecture;
    const Environment target{.device = "hip",
                             .device_name = is_same ? work->chip : plan.architecture};
    std::ranges::move(projection_warnings(*work, target), std::back_inserter(warnings));
  }
  plan.projection = work;
  plan.warnings = without_repeats(std::move(warnings));
  if (request.shard) run_shard(*request.shard, plan);
  return std::move(plan);
}

TuningResults read_tuning_results(const std::vector<std::string>& logic_files,
                                  const TensileRequest& request) {
  TuningResults results;
  const tensile::Settings settings = settings_of(request, results.warnings);
  const tensile::Prior prior = tensile::read_prior(request.prior_file);
  std::vector<tensile::ProblemType> types;
  for (const std::string& path : logic_files) {
    tensile::Logic logic = tensile::read_logic(path);
    tensile::rank_winners(logic, settings, prior);
    types.push_back(logic.type);
    results.libraries.push_back(std::move(logic.library));
  }
  if (types.size() != 2) return results;
  const TuningResults::Library& before = results.libraries[0];
  const TuningResults::Library& after = results.libraries[1];
  const bool epilogues_differ = types[0].epilogue != types[1].epilogue;
  types[1].epilogue = types[0].epilogue;
  if (types[0] != types[1]) {
    results.warnings.push_back(fmt::format("{} and {} are different problems, and are not compared",
                                           before.problem_type, after.problem_type));
    return results;
  }
  if (epilogues_differ) results.warnings.emplace_back("the two files have different epilogues");
  if (before.architecture != after.architecture || before.compute_units != after.compute_units) {
    results.warnings.emplace_back("the two files are for different GPUs");
  }
  results.comparison = tensile::compare_winners(before, after);
  return results;
}

KernelVerdicts check_kernels(const std::string& table_file, const TensileRequest& request) {
  Warnings unused;
  tensile::Settings settings = settings_of(request, unused);
  return tensile::check_kernel_table(
      table_file, tensile::platform_for(gpu_of(settings, table_file), {}, settings, unused));
}

}  // namespace opgauge
