#include "app/implementations.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/checkouts.h"
#include "app/compile.h"
#include "app/gpu.h"
#include "app/installation.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

bool is_library(const fs::path& file) {
  return file.extension() == ".so" || file.filename().native().find(".so.") != std::string::npos;
}

void validate(const std::string& what, std::vector<std::string> backends) {
  if (is_builtin(what) || what == kReferenceLabel || std::ranges::count(backends, what) > 0) return;
  if (const auto file = file_of_target(what)) return require_file("implementation", *file);
  if (is_source(what) || is_library(what)) return require_file("implementation", what);
  if (is_python_target(what)) return;
  if (what.find_first_of("./:") == std::string::npos) {
    backends.insert(backends.begin(), builtin_backends().begin(), builtin_backends().end());
    throw InputError(unknown_name("back end", what, backends));
  }
  throw InputError(fmt::format(
      "implementation '{}': expected a file that ends in {}, .so or .py, or MODULE:FUNCTION", what,
      join(source_extensions(), ", ")));
}

fs::path builtin_plugin(const std::string& name) {
  fs::path plugin = support_directory() / (lowercase(name) + ".so");
  if (fs::exists(plugin)) return plugin;
  throw Fault(Status::kUnsupported,
              "its library was not found when opgauge was built; see docs/backends.md");
}

void cast_as_backend(const std::string& name, Role& role) {
  role.compiles = name == kTorchCompile;
  role.needs_torch = name != "numpy";
  role.is_reference = role.compiles || !role.reference.empty();
  role.is_builtin = role.reference.empty() || role.reference == kDefinitions;
  role.target = !role.is_builtin    ? role.reference
                : role.is_reference ? kDefinitions
                                    : fmt::format("opgauge.backends.{}_ops:prepare", name);
}

}  // namespace

const std::vector<std::string>& builtin_backends() {
  static const std::vector<std::string> names{"onednn", "openblas", "mkl",   "cublas",     "cudnn",
                                              "native", "torch",    "numpy", kTorchCompile};
  return names;
}

bool is_builtin(const std::string& what) {
  return std::ranges::count(builtin_backends(), lowercase(what)) > 0;
}

bool is_python_backend(const std::string& what) {
  return lowercase(what) == "torch" || lowercase(what) == "numpy" ||
         lowercase(what) == kTorchCompile;
}

void validate_implementations(const CompareRequest& request) {
  std::set<std::string> labels;
  for (const ImplementationRequest& one : request.implementations) {
    validate(one.what, names_of(request.discovery.directories));
    if (!labels.insert(one.label).second) {
      throw InputError(
          fmt::format("two implementations are called '{0}'; give each a label, as in --impl a={1} "
                      "--impl b={1}",
                      one.label, one.what));
    }
  }
}

Implementation Loader::load(const ImplementationRequest& wanted, Role role) const {
  Implementation loaded{{.label = wanted.label, .parameters = wanted.parameters}};
  loaded.contender.on_files = on_files;
  try {
    if (is_python_backend(wanted.what) || is_python_target(wanted.what)) {
      role.checkout = wanted.checkout;
      load_python(wanted.what, std::move(role), loaded);
    } else {
      load_plugin(wanted, loaded);
    }
  } catch (const Fault& fault) {
    loaded.contender.fault = fault;
  }
  if (wanted.checkout && !loaded.contender.fault) {
    loaded.library = fmt::format("at commit {:.12}{}{}", wanted.checkout->commit,
                                 loaded.library.empty() ? "" : ", ", loaded.library);
  }
  if (allowance) {
    loaded.contender.start_worker =
        [held = allowance, start = loaded.contender.start_worker](const SharedMemory& memory) {
          return held_to(held, start(memory));
        };
  }
  return loaded;
}

void Loader::load_plugin(const ImplementationRequest& wanted, Implementation& loaded) const {
  const std::string& what = wanted.what;
  const std::optional<gpu::Facts> gpu = gpu_for_plugin(what, request.device);
  Placement placed = placement;
  if (gpu) placed.variables = gpu_variables(python.candidates());
  fs::path plugin = fs::absolute(what);
  if (is_builtin(what)) {
    plugin = builtin_plugin(plugin_name(what, gpu.has_value()));
    loaded.contender.calls_in_prepare = 24;  // A peer tries each of its routes.
    if (lowercase(what) == "onednn") loaded.contender.opaque_output = "index";
  } else if (is_source(what)) {
    const CompiledPlugin compiled = compile_plugin(what, flags_for(wanted, request.compile_flags),
                                                   guarded(wanted, on_files), macros, gpu);
    plugin = compiled.library;
    loaded.compiler = compiled.compiler;
  } else {
    on_files({plugin});
  }
  loaded.contender.library = plugin;
  const auto start = [plugin, placed](const SharedMemory* memory) {
    return start_plugin_worker(worker_program(), plugin, placed, memory);
  };
  loaded.contender.start_worker = [start](const SharedMemory& memory) { return start(&memory); };
  loaded.contender.lone_worker = [plugin, placed] {
    return plugin_worker_command(worker_program(), plugin, placed);
  };
  loaded.library = describe(start(nullptr), is_builtin(what)).message;
}

void Loader::load_python(const std::string& what, Role role, Implementation& loaded) const {
  role.kind = "implementation";
  role.target = what;
  if (is_python_backend(what)) cast_as_backend(lowercase(what), role);
  if (role.compiles) loaded.contender.calls_in_prepare = 20;
  std::unique_ptr<Worker> worker;
  try {
    worker = python.start(role, nullptr);
  } catch (const Fault& fault) {
    throw role.is_builtin || role.is_discovered ? Fault(Status::kUnsupported, fault.what()) : fault;
  }
  const Reply reply = describe(std::move(worker), role.is_builtin);
  loaded.library = reply.message;
  loaded.python = reply.data;
  role.needs_torch = reply.memo == "torch";  // So that the server imports it, once for all.
  loaded.contender.start_worker = [&host = python, role](const SharedMemory& memory) {
    return host.start(role, &memory);
  };
  loaded.contender.lone_worker = [&host = python, role] { return host.lone_worker(role); };
  loaded.contender.uses_torch = role.needs_torch;
}

Reply Loader::describe(std::unique_ptr<Worker> worker, bool builtin) const {
  if (allowance) worker = held_to(allowance, std::move(worker));
  const Seconds limit = setup_limit(request.timing.timeout);
  Reply reply = worker->ask(Describe{}, limit);
  on_files(worker->ask(Inspect{}, limit).files);
  // A vendor's library that this machine lacks is nobody's fault.
  if (builtin && reply.outcome == Reply::Outcome::kFailed) {
    reply.outcome = Reply::Outcome::kUnsupported;
  }
  return require_ok(reply);
}

}  // namespace opgauge
