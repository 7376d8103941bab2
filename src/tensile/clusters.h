#pragma once

#include <span>
#include <vector>

#include "tensile/entries.h"
#include "tensile/fork_lists.h"

namespace opgauge::tensile {

/// What would be tried for one size, or for all those of a file.
struct Search {
  std::vector<size_t> members;  ///< The problems, by position.
  std::vector<Entry> entries;
  ForkLists lists;

  int64_t kernels() const { return std::ssize(entries) * lists.combinations(); }
  int64_t matrix_instructions() const;
};

/// Joins the searches of single sizes of one type into those of files, each within the cap.
std::vector<Search> cluster(std::vector<Search> singles, std::span<const Problem> problems,
                            const Catalog& catalog, const Settings& settings, Warnings& warnings);

}  // namespace opgauge::tensile
