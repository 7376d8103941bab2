#include "tensile/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/wording.h"
#include "tensile/tuning_file.h"

namespace opgauge::tensile {
namespace {

constexpr size_t kMostTypes = 256;
constexpr int64_t kMostCandidates = 4'000'000;

TuningPlan::Candidate described(const Candidate& candidate, const std::vector<Entry>& entries,
                                const TimeModel& model, const Architecture& architecture) {
  const Footprint& footprint = entries[0].fitted->footprint;
  return {.kernel = entries[0].outline(),
          .kernels = static_cast<int>(entries.size()),
          .lds_bytes = footprint.lds_bytes,
          .registers = footprint.registers,
          .tiles_per_cu = candidate.estimate.tiles_per_cu,
          .granularity = model.granularity(*candidate.shape, candidate.estimate),
          .modelled_us = candidate.estimate.cycles / architecture.clock_ghz / 1000,
          .score = candidate.score};
}

std::vector<TuningPlan::Removal> removals_of(std::vector<Candidate> assessed) {
  std::ranges::sort(assessed, ranks_before);
  std::vector<TuningPlan::Removal> removals;
  for (const Candidate& one : assessed) {
    if (one.removed_by.empty()) continue;
    const auto known = std::ranges::find(removals, one.removed_by, &TuningPlan::Removal::cause);
    if (known == removals.end()) {
      removals.push_back({std::string(one.removed_by), 1});
      if (std::isfinite(one.score)) removals.back().best = one.tile->tile;
    } else {
      ++known->count;
    }
  }
  return removals;
}

TuningPlan::ProblemType described(const Catalog& catalog) {
  TuningPlan::ProblemType type{catalog.type.name(), catalog.stream_k, catalog.shape_count,
                               std::ssize(catalog.tiles)};
  for (const auto& [cause, count] : catalog.removed_shapes) {
    type.removed_instructions.push_back({std::string(cause), count});
  }
  return type;
}

/// Every kernel that the settings allow, with the file's own splits and lists.
double unpruned_kernels(const Search& search, const Catalog& catalog) {
  std::set<int> splits;
  for (const Entry& entry : search.entries) splits.insert(entry.gsu);
  return static_cast<double>(catalog.kernel_count * std::ssize(splits)) *
         static_cast<double>(search.lists.combinations());
}

}  // namespace

Planner::Planner(std::vector<Problem> problems, const Platform& platform, const Settings& settings,
                 const Prior& prior, const Options& options, Warnings& warnings)
    : problems_(std::move(problems)),
      settings_(settings),
      prior_(prior),
      options_(options),
      plan_{.architecture = std::string(platform.architecture().name),
            .compute_units = platform.gpu.compute_units,
            .chiplets = platform.gpu.chiplets,
            .target = std::string(platform.target->name),
            .is_genetic = settings.is_genetic,
            .is_from_logs = options.is_from_logs,
            .is_explained = options.explains,
            .term_names = {kTermNames.begin(), kTermNames.end()}} {
  make_catalogs(platform, warnings);
  plan_.sizes.resize(problems_.size());
  if (options.is_from_logs) keep_heaviest(warnings);

  // A type comes where its first problem does, so that the heaviest work is tuned first.
  std::vector<std::vector<size_t>> members(catalogs_.size());
  std::vector<size_t> types;
  for (size_t i = 0; i < problems_.size(); ++i) {
    const size_t type = type_of(problems_[i]);
    if (members[type].empty()) types.push_back(type);
    members[type].push_back(i);
  }
  for (const size_t type : types) {
    plan_.problem_types.push_back(described(catalogs_[type]));
    add_configs(cluster(rank(members[type], type), problems_, catalogs_[type], settings, warnings),
                type);
  }
  warn_of_size(platform, warnings);
}

size_t Planner::type_of(const Problem& problem) const {
  return std::ranges::find(catalogs_, problem.type, &Catalog::type) - catalogs_.begin();
}

void Planner::make_catalogs(const Platform& platform, Warnings& warnings) {
  std::map<ProblemType, int64_t> counts;
  for (const Problem& problem : problems_) ++counts[problem.type];
  if (counts.size() > kMostTypes) throw InputError("more than 256 problem types");
  std::string refusal;
  for (const auto& [type, count] : counts) {
    throw_if_interrupted();
    try {
      catalogs_.push_back(catalog_of(type, platform, settings_, warnings));
    } catch (const InputError& error) {
      refusal = error.what();
      warnings.push_back(
          fmt::format("left out {} of {}: {}", count_text(count, "problem"), type.name(), refusal));
    }
  }
  if (catalogs_.empty()) throw InputError(refusal);
  std::erase_if(problems_, [&](const Problem& one) { return type_of(one) == catalogs_.size(); });
}

void Planner::keep_heaviest(Warnings& warnings) {
  std::vector<std::pair<double, Problem>> weighed(problems_.size());
  parallel_for(std::ssize(problems_), [&](int64_t i) {
    const Problem& problem = problems_[i];
    const Catalog& catalog = catalogs_[type_of(problem)];
    const TimeModel model(catalog, settings_, problem.size);
    double cycles = INFINITY;
    for (const TileShapes& tile : catalog.tiles) {
      cycles = std::min(cycles, model.fastest(tile.shapes.front()).cycles);
    }
    weighed[i] = {problem.share.value_or(cycles * static_cast<double>(problem.calls)), problem};
  });
  std::ranges::sort(weighed, [](const auto& a, const auto& b) {
    return std::tie(b.first, a.second.type, a.second.size) <
           std::tie(a.first, b.second.type, b.second.size);
  });
  double total = 0;
  for (const auto& one : weighed) total += one.first;
  const bool is_measured = problems_.front().share.has_value();
  if (is_measured) total = 1;
  size_t kept = 0;
  double covered = 0;
  for (; kept < weighed.size() && !options_.top.is_reached(static_cast<int64_t>(kept), covered);
       ++kept) {
    problems_[kept] = weighed[kept].second;
    plan_.sizes[kept].share = weighed[kept].first / total;
    covered += plan_.sizes[kept].share;
  }
  problems_.resize(kept);
  plan_.sizes.resize(kept);
  if (kept == weighed.size() || is_measured) return;
  warnings.push_back(fmt::format("--top left out {}, with {} of the modelled time",
                                 count_text(static_cast<int64_t>(weighed.size() - kept), "problem"),
                                 share_text(std::max(0.0, 1 - covered))));
}

std::vector<Search> Planner::rank(const std::vector<size_t>& members, size_t type) {
  const Catalog& catalog = catalogs_[type];
  if (std::ssize(problems_) *
          std::min<int64_t>(settings_.candidates_per_size, catalog.shape_count) >
      kMostCandidates) {
    throw InputError("more than 4 million candidates in all; lower MAX_NUM_MI_PER_SIZE");
  }
  const Ranker ranker(catalog, settings_, prior_);
  JointScores joint;
  for (size_t i = 0; settings_.seeks_one_kernel && i < members.size(); ++i) {
    const Problem& problem = problems_[members[i]];
    joint.add(ranker.assess(problem.size), static_cast<double>(problem.calls));
  }
  std::vector<Search> searches(members.size());
  parallel_for(std::ssize(members), [&](int64_t i) {
    const Problem& problem = problems_[members[i]];
    std::vector<Candidate> assessed = ranker.assess(problem.size);
    if (settings_.seeks_one_kernel) joint.apply(assessed);
    const std::vector<Candidate> shortlist = ranker.shortlist(problem.size, assessed);

    Search& search = searches[i] = {{members[i]}, {}, ForkLists(catalog, problem.size)};
    TuningPlan::Size& size = plan_.sizes[members[i]];
    size.size = problem.size;
    size.calls = problem.calls;
    size.problem_type = plan_.problem_types.size() - 1;
    size.memory_bytes = device_memory_bytes(search.members, problems_, *catalog.platform.target);
    const TimeModel model(catalog, settings_, problem.size);
    for (const Candidate& candidate : shortlist) {
      const std::vector<Entry> entries = entries_of(candidate, problem.size, catalog, settings_);
      size.candidates.push_back(
          described(candidate, entries, model, catalog.platform.architecture()));
      if (options_.explains) {
        size.candidates.back().terms.assign(candidate.terms.begin(), candidate.terms.end());
      }
      for (Entry entry : entries) {
        entry.odds *=
            std::exp(candidate.score - shortlist[0].score) * static_cast<double>(problem.calls);
        search.entries.push_back(entry);
      }
    }
    if (options_.explains) size.removed_tiles = removals_of(std::move(assessed));
  });
  return searches;
}

void Planner::add_configs(std::vector<Search> searches, size_t type) {
  const Catalog& catalog = catalogs_[type];
  // Types that differ only in their epilogues share a stem, and so its numbers.
  const std::string stem = catalog.type.short_name() + "_";
  int64_t number = std::ranges::count_if(
      plan_.configs, [&](const TuningPlan::Config& one) { return one.name.starts_with(stem); });
  for (Search& search : searches) {
    for (const size_t member : search.members) plan_.sizes[member].config = plan_.configs.size();
    const TuningPlan::Config config{
        .name = fmt::format("{}{}.yaml", stem, number++),
        .problem_type = plan_.problem_types.size() - 1,
        .sizes = std::ssize(search.members),
        .matrix_instructions = search.matrix_instructions(),
        .kernels = search.kernels(),
        .unpruned_kernels = unpruned_kernels(search, catalog),
        .memory_bytes = device_memory_bytes(search.members, problems_, *catalog.platform.target)};
    TuningPlan::Totals& totals = plan_.totals;
    totals.kernels += static_cast<double>(config.kernels);
    totals.timings += static_cast<double>(config.kernels) * static_cast<double>(config.sizes);
    totals.unpruned_timings += config.unpruned_kernels * static_cast<double>(config.sizes);
    totals.memory_bytes = std::max(totals.memory_bytes, config.memory_bytes);
    plan_.configs.push_back(config);
    files_.emplace_back(std::move(search), &catalog);
  }
}

void Planner::warn_of_size(const Platform& platform, Warnings& warnings) const {
  const auto warn = [&](const auto& items, const auto& applies, const auto& describe) {
    const auto count = std::ranges::count_if(items, applies);
    if (count == 0) return false;
    warnings.push_back(describe(*std::ranges::find_if(items, applies)) +
                       (count > 1 ? fmt::format(" (and {} more)", count_text(count - 1, "")) : ""));
    return true;
  };
  const auto overflows = [&](const auto& one) {
    return one.memory_bytes > platform.gpu.memory_bytes;
  };
  const auto need = [&](const std::string& name, double bytes) {
    return fmt::format("{} needs {} of device memory, and the GPU has {}", name,
                       format_bytes(bytes), format_bytes(platform.gpu.memory_bytes));
  };
  if (!warn(plan_.sizes, overflows,
            [&](const auto& one) { return need(size_text(one.size), one.memory_bytes); })) {
    warn(plan_.configs, overflows, [&](const auto& one) {
      return need(one.name, one.memory_bytes) + "; 'CLUSTER: size' parts its sizes";
    });
  }
  if (settings_.elements_to_validate != 0) return;
  warn(
      problems_,
      [](const Problem& one) {
        return static_cast<double>(one.size.m * one.size.n) * static_cast<double>(one.size.batch) >=
               0x1p31;
      },
      [](const Problem& one) {
        return size_text(one.size) +
               " has 2^31 results or more, where kernels have been wrong; --validate checks them";
      });
}

std::string Planner::text_of(size_t config) const {
  const auto& [search, catalog] = files_[config];
  return tuning_file(search, problems_, *catalog, settings_);
}

}  // namespace opgauge::tensile
