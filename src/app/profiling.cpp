#include "app/profiling.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/implementations.h"
#include "app/installation.h"
#include "app/retrier.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "profile/run/launch_file.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using enum ProfilerKind;

/// CANN and ROCm do not always put theirs on the PATH.
std::optional<fs::path> find_installed(ProfilerKind kind, const ProfilerOptions& options) {
  const std::string name = kind == kMsprof ? options.msprof_command
                                           : std::string(kProfilerNames[static_cast<size_t>(kind)]);
  if (auto found = find_program(name)) return found;
  const auto home = environment_variable(kind == kMsprof    ? "ASCEND_TOOLKIT_HOME"
                                         : kind == kRocprof ? "ROCM_PATH"
                                                            : "CUDA_HOME");
  return home ? find_program(fs::path(*home) / (kind == kMsprof ? "tools/profiler/bin" : "bin") /
                             name)
              : std::nullopt;
}

bool is_python(const std::string& program) {
  return fs::path(program).filename().string().starts_with("python");
}

/// A script by itself, or under plain `python`, gets the interpreter that `compare` would use.
Words with_interpreter(Words command, const std::string& chosen) {
  const bool is_script = command[0].ends_with(".py");
  if (is_script) require_file("script", command[0]);
  if (is_script) command.insert(command.begin(), "python");
  if (command[0] == "python" || command[0] == "python3") command[0] = choose_interpreter(chosen);
  return command;
}

/// Python's own options stay in front.
Words under_torch(Words command, const fs::path& folder) {
  auto first = command.begin() + 1;
  while (first != command.end() && first->starts_with('-') && *first != "-m" && *first != "-c") {
    first += (*first == "-X" || *first == "-W") && first + 1 != command.end() ? 2 : 1;
  }
  command.insert(first, {support_directory() / "python/profile_script.py", folder});
  return command;
}

/// Why it failed; empty if it did not.
std::string run_once(const Profiler& profiler, Words command, const fs::path& folder) {
  if (profiler.kind() == kTorch) command = under_torch(command, folder);
  std::optional<LaunchFile> launch;
  if (!profiler.keeps_words(command))
    command = {launcher_program(), launch.emplace(command).path()};
  ChildProcess child({.arguments = profiler.around(command, folder), .shows_output = true}, 0);
  bool has_ended = false;
  try {
    has_ended = child.wait_for_exit(monotonic_time() + profiler.time_limit());
  } catch (const Interrupted&) {
    child.interrupt(Seconds(10));  // So that the profiler can save what it has.
    return "was interrupted";
  }
  child.output();
  if (!has_ended)
    return fmt::format("did not finish within {:g} s, and was ended",
                       profiler.time_limit().count());
  return child.succeeded() ? "" : child.ending();
}

}  // namespace

Profiler find_profiler(const ProfilerOptions& options, const Log& log) {
  const bool names_msprof = options.msprof_command != ProfilerOptions().msprof_command;
  const std::optional<ProfilerKind> wanted = options.kind || !names_msprof ? options.kind : kMsprof;
  for (const ProfilerKind kind : {kMsprof, kRocprof, kNsys, kNcu}) {
    if (wanted && wanted != kind) continue;
    if (const auto program = find_installed(kind, options)) return {kind, *program, options, log};
    if (!wanted) continue;
    throw InputError(
        kind == kMsprof && names_msprof
            ? fmt::format("msprof.command: '{}' is no program", options.msprof_command)
            : fmt::format("{} is not on the PATH", kProfilerNames[static_cast<size_t>(kind)]));
  }
  return {kTorch, "", options, log};
}

std::string record_profile(const Words& command, const CompareRequest& settings, const Log& log) {
  const Profiler profiler = find_profiler(settings.profiler, log);
  if (profiler.kind() == kTorch && !is_python(command[0]) && !command[0].ends_with(".py")) {
    throw InputError(
        fmt::format("{}torch's profiler runs only Python, and '{}' is not that",
                    settings.profiler.kind ? "" : "found none of msprof, rocprofv3, nsys and ncu; ",
                    command[0]));
  }
  const bool runs_itself =
      profiler.kind() != kTorch && settings.python.empty() && find_program(command[0]);
  const Words words = runs_itself ? command : with_interpreter(command, settings.python);
  if (!find_program(words[0])) throw InputError(fmt::format("'{}' is no program", words[0]));

  const int64_t most = settings.profiler.retries.value_or(settings.retries.most);
  for (Retrier retrier({most, settings.retries.delay}, log);;) {
    const fs::path folder = profiler.make_folder();
    const std::string failure = run_once(profiler, words, folder);
    std::error_code error;
    const bool was_empty = fs::remove(folder, error);
    if (failure.empty() && !was_empty) {
      profiler.export_report(folder);
      return folder;
    }
    const std::string message =
        fmt::format("'{}' under {} {}{}", command[0], profiler.name(),
                    failure.empty() ? "left no profile" : failure,
                    was_empty ? "" : fmt::format("; what it recorded is in '{}'", folder.string()));
    if (interrupt_signal() != 0 || !retrier.goes_on_after(message))
      throw std::runtime_error(message);
  }
}

}  // namespace opgauge
