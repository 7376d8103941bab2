#include "app/compile.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "app/installation.h"
#include "app/toolchain.h"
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
  // nvcc's first line has only its name.
  for (const std::string& line : banner) {
    if (line.starts_with("Cuda compilation tools")) return line;
  }
  return banner.empty() ? compiler.front() : banner.front();
}

std::string description_of(const std::string& version, const Toolchain& tools,
                           const Arguments& extra_flags) {
  return join(Arguments{version} + tools.code_flags + extra_flags, " ");
}

/// A name that starts with "-" or "@" would be read as options.
std::string as_operand(const fs::path& file) {
  return file.native().find_first_of("-@") == 0 ? "." / file : file;
}

Arguments as_flags(const Settings& macros) {
  Arguments flags;
  for (const auto& [name, value] : macros) flags.push_back(fmt::format("-D{}={}", name, value));
  return flags;
}

/// A file that defines the macros and includes the source, so that no shell sees either.
fs::path wrap(const fs::path& source, const Settings& macros) {
  const std::string path = fs::absolute(source);
  if (path.find_first_of("\"\n") != std::string::npos) {
    throw Fault(Status::kFailed, "its compiler cannot take a path with a quote or a line break");
  }
  std::string text;
  for (const auto& [name, value] : macros) text += fmt::format("#define {} {}\n", name, value);
  text += fmt::format("#include \"{}\"\n", path);
  fs::path wrapper = cache_directory() / (digest_of(text) + source.extension().string());
  if (!fs::exists(wrapper)) write_file(wrapper, text);
  return wrapper;
}

/// A GPU's compiler reads a source once for the host and once for the GPU, and the preprocessed
/// text shows only one of them.
std::string users_files(const std::string& preprocessed) {
  std::string content;
  for (const std::string& file : included_files(preprocessed)) {
    if (!file.starts_with("/usr/")) content += read_file(file).value_or("");
  }
  return content;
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

std::string describe_compiler(const fs::path& source, const Arguments& extra_flags,
                              const std::optional<gpu::Facts>& gpu) {
  const Toolchain tools = toolchain_for(source, gpu);
  return description_of(version_of(tools.compiler), tools, extra_flags);
}

const std::vector<std::string>& source_extensions() {
  static const std::vector<std::string> extensions{".c", ".cpp", ".cc", ".cxx", ".cu", ".hip"};
  return extensions;
}

CompiledPlugin compile_plugin(const fs::path& source, const Arguments& extra_flags,
                              const FileSink& on_files, const Settings& macros,
                              const std::optional<gpu::Facts>& gpu) {
  const Toolchain tools = toolchain_for(source, gpu);
  const std::string version = version_of(tools.compiler);
  Arguments command = tools.compiler + tools.code_flags + tools.other_flags +
                      Arguments{"-isystem", support_directory() / "include"};
  command =
      command + (tools.uses_shell ? Arguments{wrap(source, macros)} + extra_flags
                                  : Arguments{as_operand(source)} + extra_flags + as_flags(macros));

  // The text holds the compiler's own macros too, which name this CPU.
  const Scratch preprocessed(".i");
  run_compiler(command + tools.to_preprocess + Arguments{"-o", preprocessed.path()});
  const std::string text = read_file(preprocessed.path()).value_or("");
  on_files(included_files(text) + files_among(extra_flags) +
           Arguments{source, find_program(tools.compiler.front()).value_or("")});
  refuse_overrides(text, macros);
  // Clang links OpenMP only where its runtime is installed, so it is asked for only when used.
  if (text.find("#pragma omp") != std::string::npos || text.find("omp.h\"") != std::string::npos) {
    command = command + tools.for_openmp;
  }

  std::string key = join({version, join(command, "\n"), linked_files(extra_flags), text}, "\n");
  if (tools.uses_shell) key += tools.target + users_files(text);
  const fs::path library = cache_directory() / (digest_of(key) + ".so");
  if (!fs::exists(library)) {
    const Scratch built(".so");
    run_compiler(command + tools.to_link + Arguments{"-o", built.path()});
    fs::rename(built.path(), library);
  }
  return {library, description_of(version, tools, extra_flags)};
}

}  // namespace opgauge
