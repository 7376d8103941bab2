#include "app/python.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "app/accelerator.h"
#include "app/installation.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "worker/protocol_json.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

bool is_dotted_name(std::string_view text) {
  return std::ranges::all_of(split(text, '.'), [](const std::string& name) {
    return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
    });
  });
}

bool is_environment(const fs::path& prefix) {
  std::error_code error;
  return fs::exists(prefix / "pyvenv.cfg", error) || fs::exists(prefix / "conda-meta", error);
}

bool has_libraries(const std::string& interpreter) {
  const char* test =
      "import sys; sys.path[:] = filter(None, sys.path); from importlib.util import find_spec;"
      "sys.exit(not (find_spec('torch') and find_spec('numpy')))";
  return run_command({{interpreter, "-c", test}}, Seconds(60)).succeeded;
}

std::string best_of(const std::vector<std::string>& candidates) {
  return candidates.size() == 1 || has_libraries(candidates.front()) ? candidates.front()
                                                                     : candidates.back();
}

}  // namespace

fs::path scripts_environment() { return support_directory().parent_path().parent_path() / "venv"; }

std::vector<std::string> find_interpreters(const std::string& chosen) {
  if (!chosen.empty()) {
    for (const std::string& name : {chosen, chosen + "/bin/python"}) {
      if (const auto found = find_program(name)) return {*found};
    }
    throw InputError(fmt::format("--python: '{}' is neither a program nor an environment", chosen));
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const auto prefix = environment_variable(variable);
    if (const auto found = prefix ? find_program(*prefix + "/bin/python") : std::nullopt)
      return {*found};
  }
  std::vector<std::string> candidates;
  if (const auto usual = find_program("python3")) {
    candidates.push_back(*usual);
    if (is_environment(usual->parent_path().parent_path())) return candidates;
  }
  // The environment that the scripts make, once it is complete.
  const fs::path own = scripts_environment();
  const auto fallback = find_program(own / "bin/python");
  if (fallback && fs::exists(own / "requirements-python.txt")) candidates.push_back(*fallback);
  return candidates;
}

std::string choose_interpreter(const std::string& named) {
  const std::vector<std::string> candidates = find_interpreters(named);
  if (candidates.empty()) throw InputError("found no python3; name one with --python");
  return best_of(candidates);
}

std::optional<fs::path> file_of_target(const std::string& text) {
  if (text.ends_with(".py")) return text;
  const size_t end = text.rfind(".py:");
  if (end == std::string::npos || !is_dotted_name(text.substr(end + 4))) return std::nullopt;
  return text.substr(0, end + 3);
}

bool is_python_target(const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  return file_of_target(text) || (parts.size() == 2 && std::ranges::all_of(parts, is_dotted_name));
}

Python::Python(const CompareRequest& request, Placement placement)
    : candidates_(find_interpreters(request.python)),
      device_(request.device),
      placement_(std::move(placement)) {}

std::unique_ptr<Worker> Python::start(const Role& role, const SharedMemory* memory) {
  return server().start_worker(line_for(role), memory);
}

Command Python::lone_worker(const Role& role) const {
  Command command{server_words_, placement_.environment()};
  command.arguments.push_back(line_for(role));
  return command;
}

std::string Python::line_for(const Role& role) const {
  return as_line({{"kind", role.kind},
                  {"target", role.target},
                  {"reference", role.reference},
                  {"is_discovered", role.is_discovered},
                  {"is_builtin", role.is_builtin},
                  {"is_reference", role.is_reference},
                  {"goes_by_name", role.goes_by_name},
                  {"needs_torch", role.needs_torch},
                  {"compiles", role.compiles},
                  {"work_tree", role.checkout ? role.checkout->work_tree : ""},
                  {"checkout", role.checkout ? role.checkout->folder : ""},
                  {"optional_parameters", role.optional_parameters},
                  {"device", torch_name_of(device_)},
                  {"pin_memory", device_.pin_memory},
                  {"threads", placement_.threads},
                  {"cpus", placement_.cpus}});
}

std::string Python::ask(const Role& role, const std::string& question, Seconds limit,
                        const FileSink& on_files) {
  const std::unique_ptr<Worker> worker = start(role, nullptr);
  std::string answer = require_ok(worker->ask(Query{question}, limit)).data;
  on_files(require_ok(worker->ask(Inspect{}, limit)).files);
  return answer;
}

ForkServer& Python::server() {
  const std::scoped_lock lock(mutex_);
  if (server_) return *server_;
  if (candidates_.empty()) {
    throw Fault(Status::kUnsupported, "needs Python, and found no python3; name one with --python");
  }
  server_words_ = {best_of(candidates_), "-u", support_directory() / "python/serve_workers.py"};
  Command command{server_words_, placement_.environment()};
  // By its descriptor, as the loader would split a path at a space. The user's own allocator wins.
  const Descriptor block_cache(
      open((support_directory() / "block-cache.so").c_str(), O_RDONLY | O_CLOEXEC));
  if (block_cache.is_open() && !environment_variable("LD_PRELOAD")) {
    command.descriptors = {block_cache.get()};
    command.environment["LD_PRELOAD"] = "/proc/self/fd/4";
  }
  server_ = std::make_unique<ForkServer>(command);
  return *server_;
}

}  // namespace opgauge
