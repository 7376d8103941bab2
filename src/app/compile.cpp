#include "app/compile.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "app/installation.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "measure/fault.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

constexpr Seconds kCompileLimit{600};
constexpr size_t kLongestDiagnostics = 32768;

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool is_c(const fs::path& source) { return source.extension() == ".c"; }

Arguments compiler_for(const fs::path& source) {
  const auto chosen = environment_variable(is_c(source) ? "CC" : "CXX");
  Arguments words = split(chosen.value_or(""), ' ');
  std::erase(words, "");
  return words.empty() ? Arguments{is_c(source) ? "cc" : "c++"} : words;
}

/// Without the alignment, code that merely moves can change its time by a third.
Arguments optimisation_flags() {
#if defined(__aarch64__)
  const char* this_machine = "-mcpu=native";
#else
  const char* this_machine = "-march=native";
#endif
  return {"-O3", this_machine, "-falign-functions=64", "-falign-loops=64"};
}

std::string run_compiler(const Arguments& arguments) {
  CommandResult result = run_command({arguments}, kCompileLimit);
  if (result.succeeded) return std::move(result.output);
  if (result.output.size() > kLongestDiagnostics) {
    result.output.resize(kLongestDiagnostics);
    result.output += "\n[the compiler's output is cut here]";
  }
  throw Fault(Status::kFailed, fmt::format("does not compile:\n{}", trim(result.output)));
}

/// A file that is removed when it goes out of scope.
class Scratch {
 public:
  explicit Scratch(std::string_view extension)
      : path_(cache_directory() / fmt::format("scratch-{}{}", gettid(), extension)) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { unlink(path_.c_str()); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

Arguments files_among(Arguments flags) {
  std::erase_if(flags, [](const std::string& flag) {
    std::error_code error;
    return flag.starts_with('-') || !fs::is_regular_file(flag, error);
  });
  return flags;
}

/// Objects and static libraries among the flags end up in the plugin, so they are part of its key.
std::string linked_files(const Arguments& flags) {
  std::string content;
  for (const std::string& file : files_among(flags)) content += read_file(file).value_or("");
  return content;
}

/// From the line markers of preprocessed text.
Arguments included_files(const std::string& text) {
  std::set<std::string> files;
  for (const std::string& line : lines_of(text)) {
    if (!line.starts_with("# ")) continue;
    std::istringstream marker(line.substr(2));
    int64_t number = 0;
    std::string file;
    if (marker >> number >> std::quoted(file) && !file.ends_with('/')) files.insert(file);
  }
  return {files.begin(), files.end()};
}

std::string version_of(const Arguments& compiler) {
  const std::vector<std::string> banner = lines_of(run_compiler(compiler + Arguments{"--version"}));
  return banner.empty() ? compiler.front() : banner.front();
}

std::string description_of(const std::string& version, const Arguments& extra_flags) {
  return join(Arguments{version} + optimisation_flags() + extra_flags, " ");
}

/// The compiler only warns of that, and every configuration would be the same program.
void refuse_overrides(const std::string& preprocessed, const Settings& macros) {
  for (const auto& [name, value] : macros) {
    const std::string definition = fmt::format("\n#define {} ", name);
    if (preprocessed.find(definition) == preprocessed.rfind(definition)) continue;
    throw Fault(Status::kFailed,
                fmt::format("the source defines {0} itself; put that within #ifndef {0}", name));
  }
}

}  // namespace

bool is_source(const fs::path& file) {
  return std::ranges::count(source_extensions(), file.extension().string()) > 0;
}

bool is_compiled_plugin(const fs::path& file) {
  std::error_code error;
  return file.extension() == ".so" && fs::equivalent(file.parent_path(), cache_directory(), error);
}

std::string describe_compiler(const fs::path& source, const Arguments& extra_flags) {
  return description_of(version_of(compiler_for(source)), extra_flags);
}

const std::vector<std::string>& source_extensions() {
  static const std::vector<std::string> extensions{".c", ".cpp", ".cc", ".cxx"};
  return extensions;
}

CompiledPlugin compile_plugin(const fs::path& source, const Arguments& extra_flags,
                              const FileSink& on_files, const Settings& macros) {
  const Arguments compiler = compiler_for(source);
  const std::string version = version_of(compiler);

  // A name that starts with "-" or "@" would be read as options.
  const std::string file = source.native().find_first_of("-@") == 0 ? "." / source : source;
  Arguments command = compiler + optimisation_flags() +
                      Arguments{"-fPIC", "-pthread", "-isystem", support_directory() / "include"};
  if (!is_c(source)) command.emplace_back("-std=gnu++20");
  command = command + Arguments{file} + extra_flags;
  for (const auto& [name, value] : macros) command.push_back(fmt::format("-D{}={}", name, value));

  // With -dD the text holds every header and the compiler's own macros, which name this CPU.
  const Scratch preprocessed(".i");
  run_compiler(command + Arguments{"-fopenmp", "-E", "-dD", "-o", preprocessed.path()});
  const std::string text = read_file(preprocessed.path()).value_or("");
  on_files(included_files(text) + files_among(extra_flags) +
           Arguments{source, find_program(compiler.front()).value_or("")});
  refuse_overrides(text, macros);
  // Clang links OpenMP only where its runtime is installed, so it is asked for only when used.
  if (text.find("#pragma omp") != std::string::npos || text.find("omp.h\"") != std::string::npos) {
    command.emplace_back("-fopenmp");
  }

  const std::string key =
      join({version, join(command, "\n"), linked_files(extra_flags), text}, "\n");
  const fs::path library = cache_directory() / (digest_of(key) + ".so");
  if (!fs::exists(library)) {
    const Scratch built(".so");
    run_compiler(command + Arguments{"-shared", "-Wl,-z,defs", "-lm", "-o", built.path()});
    fs::rename(built.path(), library);
  }
  return {library, description_of(version, extra_flags)};
}

}  // namespace opgauge
