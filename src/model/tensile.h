#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/projection.h"
#include "model/tensile_terms.h"

namespace opgauge {

/// An empty text is one that was not given.
struct TensileRequest {
  std::string settings_file;
  std::string architecture;
  std::string target;
  std::string prior_file;
  std::vector<std::string> logs;  ///< Or one profile.
  Top top;                        ///< Of their problems.
  std::string folder;
  bool validates = false;
  bool explains = false;
  std::optional<Shard> shard;  ///< Write only its files, and run them if Tensile is at hand.
};

/// The tuning run that `opgauge tensile` proposes.
struct TuningPlan {
  struct Candidate {
    KernelOutline kernel;  ///< The likeliest of its kernels.
    int kernels = 0;
    int lds_bytes = 0;
    int registers = 0;
    double tiles_per_cu = 0;
    double granularity = 0;
    double modelled_us = 0;
    double score = 0;
    std::vector<float> terms;  ///< If explained, in the order of `term_names`.
  };

  struct Removal {
    std::string cause;
    int64_t count = 0;
    std::optional<MacroTile> best;
  };

  struct Size {
    GemmSize size;
    size_t problem_type = 0;
    size_t config = 0;
    int64_t calls = 1;
    double share = 0;  ///< Of the modelled time of all calls.
    double memory_bytes = 0;
    std::vector<Candidate> candidates;
    std::vector<Removal> removed_tiles;  ///< If explained.
  };

  struct ProblemType {
    std::string name;
    bool stream_k = false;
    int64_t matrix_instructions = 0;
    int64_t tiles = 0;
    std::vector<Removal> removed_instructions;
  };

  /// One tuning file. Each of its kernels is timed on each of its sizes.
  struct Config {
    std::string name;
    size_t problem_type = 0;
    int64_t sizes = 0;
    int64_t matrix_instructions = 0;
    int64_t kernels = 0;
    double unpruned_kernels = 0;
    double memory_bytes = 0;
  };

  /// What became of a file that Tensile was given.
  struct Run {
    std::string config;
    std::string node;
    bool succeeded = false;
    std::string log;
    std::vector<std::string> logic_files;
  };

  struct Totals {
    double kernels = 0;
    double timings = 0;
    double unpruned_timings = 0;
    double memory_bytes = 0;  ///< Of the file that needs most.

    double saving() const { return 1 - timings / unpruned_timings; }
  };

  std::string architecture;
  int compute_units = 0;
  int chiplets = 0;
  std::string target;
  bool is_genetic = false;
  bool is_from_logs = false;
  bool is_explained = false;
  std::vector<std::string> term_names;
  std::vector<ProblemType> problem_types;
  std::vector<Size> sizes;
  std::vector<Config> configs;
  Totals totals;
  std::string folder;
  std::vector<std::string> files;  ///< Those written.
  std::vector<std::string> warnings;
  std::vector<Run> runs;
  std::optional<Projection> projection;
  Spread spread;
};

/// The winners of library logic files.
struct TuningResults {
  struct Winner {
    GemmSize size;
    int64_t solution = 0;
    MacroTile tile;
    std::optional<KernelOutline> kernel;  ///< None if it uses no matrix instruction.
    std::optional<double> gflops;
    std::optional<int> rank;  ///< Of its tile, from 1.
    std::string unranked_because;
  };

  struct Library {
    std::string path;
    std::string architecture;
    int compute_units = 0;
    std::string problem_type;
    std::string library_type;
    int64_t solutions = 0;
    std::vector<Winner> winners;

    int64_t ranked_within(int places) const {
      int64_t count = 0;
      for (const Winner& winner : winners) count += winner.rank && *winner.rank <= places ? 1 : 0;
      return count;
    }
  };

  struct Change {
    Winner before;
    Winner after;
    std::optional<double> speedup;
  };

  struct Comparison {
    std::vector<Change> shared;
    int64_t same_tile = 0;
    int64_t only_before = 0;
    int64_t only_after = 0;
    std::optional<double> speedup;  ///< The geometric mean.
  };

  std::vector<Library> libraries;
  std::optional<Comparison> comparison;  ///< Of exactly two.
  std::vector<std::string> warnings;
};

/// What the validity check says of a table of kernels.
struct KernelVerdicts {
  struct Row {
    int64_t line = 0;
    std::string problem_type;
    KernelOutline kernel;
    bool one_lds_buffer = false;
    bool is_accepted = false;  ///< By the solution checker, which does not count registers.
    std::string fault;         ///< With every other parameter at its default.
    int lds_bytes = 0;
    int registers = 0;
    bool is_writable = false;
    std::string adjustments;  ///< What makes it so.
  };

  std::vector<Row> rows;
};

using TensileResult = std::variant<TuningPlan, TuningResults, KernelVerdicts>;

}  // namespace opgauge
