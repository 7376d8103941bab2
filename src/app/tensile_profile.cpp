#include "app/tensile_profile.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "ops/matmul_shape.h"
#include "profile/profile_file.h"

namespace opgauge {
namespace {

/// A BLAS holds matrices by columns, so it computes the transposed product: B's part comes first.
tensile::Problem problem_of(const Projection::Row& row) {
  const MatmulShape shape = MatmulShape::parse(row.shape);
  tensile::ProblemType type = tensile::problem_type_of(tensile::type_named(row.dtype), {}, {});
  type.transposes = {shape.transpose_b ? 'T' : 'N', shape.transpose_a ? 'T' : 'N'};
  if (shape.bias) type.epilogue.bias = type.dest;
  return {type, {shape.n, shape.m, shape.batch, shape.k}, row.calls};
}

bool fits(const Projection::Row& row) {
  try {
    return std::ranges::max(problem_of(row).size.numbers()) <= tensile::kLargestDimension;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

bool is_profile(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return true;
  if (is_stream(path)) return false;  // A look would use up its first bytes.
  try {
    return !ProfileFile(path).format().empty();
  } catch (const InputError&) {
    return false;
  }
}

std::vector<tensile::Problem> take_gemms(Projection& work, const Top& top) {
  std::vector<Projection::Row> rows = std::exchange(work.rows, {});
  Seconds all{0};
  for (const Projection::Row& row : rows) all += row.op == "matmul" ? row.time : Seconds(0);
  std::vector<tensile::Problem> problems;
  Seconds taken{0};
  for (Projection::Row& row : rows) {
    if (row.op != "matmul" || !fits(row)) {
      work.leave_out(row, "it is no GEMM");
    } else if (top.is_reached(std::ssize(problems), taken / all)) {
      work.leave_out(row, "it is past --top");
    } else {
      problems.emplace_back(problem_of(row)).share = work.share_of(row.time);
      taken += row.time;
      row.shape = MatmulShape::parse(row.shape).text();
      work.rows.push_back(std::move(row));
    }
  }
  if (problems.empty()) throw InputError(work.path + ": it has no matmul with shapes");
  work.sort_uncovered();
  work.is_plan = true;
  return problems;
}

void note_left_out(const TuningPlan& plan, Projection& work) {
  for (Projection::Row& row : work.rows) {
    const tensile::Problem problem = problem_of(row);
    const bool is_planned = std::ranges::any_of(plan.sizes, [&](const TuningPlan::Size& one) {
      return one.size == problem.size &&
             plan.problem_types[one.problem_type].name == problem.type.name();
    });
    if (!is_planned) row.obstacle = "the target has no kernel for its type";
  }
}

}  // namespace opgauge
