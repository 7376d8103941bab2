#include "app/implementations.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/compile.h"
#include "app/installation.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

bool is_builtin(const std::string& what) {
  return std::ranges::count(builtin_backends(), lowercase(what)) > 0;
}

bool is_source(const fs::path& file) {
  return std::ranges::count(source_extensions(), file.extension().string()) > 0;
}

bool is_library(const fs::path& file) {
  return file.extension() == ".so" || file.filename().native().find(".so.") != std::string::npos;
}

std::string missing_file(const fs::path& file) {
  std::vector<std::string> neighbours;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(fs::path(".") / file.parent_path(), error)) {
    if (is_source(entry) || is_library(entry)) neighbours.push_back(entry.path().filename());
  }
  const auto nearest = nearest_name(file.filename().native(), neighbours);
  return fmt::format(
      "implementation '{}': no such file{}", file.string(),
      nearest ? fmt::format("; did you mean '{}'?", (file.parent_path() / *nearest).string()) : "");
}

void validate(const std::string& what) {
  if (is_builtin(what)) return;
  std::error_code error;
  if (is_source(what) || is_library(what)) {
    if (!fs::is_regular_file(what, error)) throw InputError(missing_file(what));
    return;
  }
  if (what.find_first_of("./") == std::string::npos) {
    throw InputError(unknown_name("back end", what, builtin_backends()));
  }
  throw InputError(fmt::format("implementation '{}': expected a file that ends in {} or .so", what,
                               join(source_extensions(), ", ")));
}

fs::path builtin_plugin(const std::string& name) {
  fs::path plugin = support_directory() / (lowercase(name) + ".so");
  if (fs::exists(plugin)) return plugin;
  throw Fault(Status::kUnsupported,
              "its library was not found when opgauge was built; see docs/backends.md");
}

std::string describe_plugin(const WorkerLaunch& launch, bool builtin, Seconds timeout) {
  Reply reply = start_worker_process(launch, nullptr)->ask(Describe{}, setup_limit(timeout));
  // A vendor's library that this machine lacks is nobody's fault.
  if (builtin && reply.outcome == Reply::Outcome::kFailed) {
    reply.outcome = Reply::Outcome::kUnsupported;
  }
  return require_ok(reply).message;
}

}  // namespace

const std::vector<std::string>& builtin_backends() {
  static const std::vector<std::string> names{"onednn", "openblas", "mkl", "native"};
  return names;
}

void validate_implementations(const std::vector<ImplementationRequest>& requests) {
  std::set<std::string> labels;
  for (const ImplementationRequest& request : requests) {
    validate(request.what);
    if (!labels.insert(request.label).second) {
      throw InputError(
          fmt::format("two implementations are called '{0}'; give each a label, as in --impl a={1} "
                      "--impl b={1}",
                      request.label, request.what));
    }
  }
}

Implementation load_implementation(const ImplementationRequest& request,
                                   const std::vector<std::string>& compile_flags,
                                   WorkerLaunch launch, Seconds timeout) {
  Implementation loaded{{.label = request.label, .parameters = request.parameters}};
  try {
    launch.program = worker_program();
    if (is_builtin(request.what)) {
      launch.plugin = builtin_plugin(request.what);
      loaded.contender.calls_in_prepare = 24;  // A peer tries each of its routes.
      if (lowercase(request.what) == "onednn") loaded.contender.opaque_output = "index";
    } else if (is_source(request.what)) {
      const CompiledPlugin compiled = compile_plugin(request.what, compile_flags);
      launch.plugin = compiled.library;
      loaded.compiler = compiled.compiler;
    } else {
      launch.plugin = fs::absolute(request.what);
    }
    loaded.library = describe_plugin(launch, is_builtin(request.what), timeout);
  } catch (const Fault& fault) {
    loaded.contender.fault = fault;
  }
  loaded.contender.start_worker = [launch](const SharedMemory& memory) {
    return start_worker_process(launch, &memory);
  };
  return loaded;
}

}  // namespace opgauge
