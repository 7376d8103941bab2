#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/tensile.h"
#include "tensile/clusters.h"

namespace opgauge::tensile {

/// Goes from problems to candidates, and from those to the searches of files.
class Planner {
 public:
  struct Options {
    bool is_from_logs = false;  ///< Then the problems that take most time come first.
    Top top;
    bool explains = false;
  };

  /// A type with no kernels is left out with a warning. Throws InputError if none has any.
  Planner(std::vector<Problem> problems, const Platform& platform, const Settings& settings,
          const Prior& prior, const Options& options, Warnings& warnings);

  /// The YAML of one of the plan's configs.
  std::string text_of(size_t config) const;

  TuningPlan& plan() { return plan_; }

 private:
  void make_catalogs(const Platform& platform, Warnings& warnings);
  void keep_heaviest(Warnings& warnings);
  std::vector<Search> rank(const std::vector<size_t>& members, size_t type);
  void add_configs(std::vector<Search> searches, size_t type);
  void warn_of_size(const Platform& platform, Warnings& warnings) const;
  size_t type_of(const Problem& problem) const;

  std::vector<Problem> problems_;
  const Settings& settings_;
  const Prior& prior_;
  Options options_;
  std::deque<Catalog> catalogs_;
  std::vector<std::pair<Search, const Catalog*>> files_;
  TuningPlan plan_;
};

}  // namespace opgauge::tensile
