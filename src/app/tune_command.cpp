#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "app/installation.h"
#include "app/survey.h"
#include "app/sweep.h"
#include "app/tune_session.h"
#include "base/error.h"
#include "base/text.h"
#include "ops/operators.h"
#include "tune/command_subject.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

/// Its program, and the sources and scripts that it names. Other files may well be its output.
std::vector<std::string> files_of(const std::vector<std::string>& command) {
  constexpr std::array kSources{".c",   ".cc",  ".cl", ".cpp", ".cu", ".cxx", ".f90", ".h",
                                ".hip", ".hpp", ".jl", ".pl",  ".py", ".rs",  ".sh"};
  const std::string& program = command.front();
  std::vector<std::string> files;
  if (const auto found = find_program(program)) {
    files.push_back(*found);
  } else if (program.find('{') == std::string::npos) {
    throw InputError(fmt::format("the command '{}' is not found, or cannot be run", program));
  }
  std::istringstream words(join(command, " "));
  for (std::string word; words >> word;) {
    if (std::ranges::count(kSources, fs::path(word).extension()) > 0) {
      files.push_back(fs::absolute(word));
    }
  }
  return files;
}

/// A built-in operator tells a call's work. Any other name and shape are only passed on.
std::vector<TuneRun::Size> sizes_of(const CompareRequest& problem, const std::string& op) {
  const bool is_builtin = std::ranges::count(names_of(operators()), lowercase(op)) > 0;
  std::vector<std::string> shapes;
  for (const std::string& shape : problem.shapes) {
    std::ranges::move(expand_sweeps(shape), std::back_inserter(shapes));
  }
  if (shapes.empty()) shapes.emplace_back();
  std::vector<TuneRun::Size> sizes;
  for (const std::string& shape : shapes) {
    for (const std::string& dtype :
         problem.dtypes.empty() ? std::vector<std::string>(1) : problem.dtypes) {
      TuneRun::Size& size = sizes.emplace_back(TuneRun::Size{shape, dtype});
      if (!is_builtin || shape.empty()) continue;
      const auto made =
          make_problem(find_operator(op), shape, parse_dtype(dtype.empty() ? "float32" : dtype));
      size.flops = made->signature().flops;
      size.bytes = made->signature().bytes();
    }
  }
  return sizes;
}

std::vector<Settings> facts_of(const std::vector<TuneRun::Size>& sizes) {
  std::vector<Settings> all;
  for (const TuneRun::Size& size : sizes) {
    Settings& facts = all.emplace_back();
    if (!size.shape.empty()) facts["shape"] = size.shape;
    if (!size.dtype.empty()) facts["dtype"] = size.dtype;
  }
  return all;
}

}  // namespace

void tune_command(TuneSession& session) {
  const TuneRequest& request = session.request();
  const CompareRequest& problem = request.problem;
  const std::optional<tune::SpaceFile>& file = session.space_file();
  if (!file) throw InputError("a command's parameters come from --space FILE");
  if (problem.operators.size() > 1 || !problem.suites.empty() ||
      !problem.definition.reference.empty()) {
    throw InputError("a command takes one operator at most, and no --suite or --reference");
  }
  session.journal().note_files(files_of(request.command));
  const Topology topology = read_topology();
  session.result().environment = survey_machine(topology, topology.default_threads());

  const std::string op = problem.operators.empty() ? "" : problem.operators.front();
  const std::vector<TuneRun::Size> sizes = sizes_of(problem, op);
  const std::string line = join(request.command, " ");
  const size_t step = request.one_kernel ? sizes.size() : 1;
  session.expect_runs(sizes.size() / step);
  for (auto first = sizes.begin(); first != sizes.end(); std::advance(first, step)) {
    TuneRun& run = session.add_run(file->space, op, line,
                                   {first, std::next(first, static_cast<int64_t>(step))});
    if (problem.dry_run) continue;
    session.measure({.space = file->space,
                     .make_subject =
                         [&] {
                           return tune::make_command_subject(request, file->space.axes(),
                                                             facts_of(run.sizes), run.warnings);
                         },
                     .family = fs::current_path().string() + "\n" + join(request.command, "\n"),
                     .identity = request.time_pattern});
    session.observer().on_run(session.result());
  }
}

}  // namespace opgauge
