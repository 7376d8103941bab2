#include "app/toolchain.h"

#include <fmt/core.h>

#include "app/installation.h"
#include "base/files.h"
#include "base/text.h"
#include "measure/fault.h"

namespace opgauge {
namespace {

using Words = Toolchain::Words;

Words words_in(const std::string& variable) {
  Words words = split(environment_variable(variable).value_or(""), ' ');
  std::erase(words, "");
  return words;
}

Toolchain host_toolchain(bool is_c) {
#if defined(__aarch64__)
  const char* this_machine = "-mcpu=native";
#else
  const char* this_machine = "-march=native";
#endif
  Toolchain tools{.compiler = words_in(is_c ? "CC" : "CXX"),
                  // Without the alignment, code that merely moves can change its time by a third.
                  .code_flags = {"-O3", this_machine, "-falign-functions=64", "-falign-loops=64"},
                  .other_flags = {"-fPIC", "-pthread"},
                  .to_preprocess = {"-fopenmp", "-E", "-dD"},
                  .to_link = {"-shared", "-Wl,-z,defs", "-lm"},
                  .for_openmp = {"-fopenmp"}};
  if (tools.compiler.empty()) tools.compiler = {is_c ? "cc" : "c++"};
  if (!is_c) tools.other_flags.emplace_back("-std=gnu++20");
  return tools;
}

Words gpu_compiler(const std::string& variable, const std::string& name, const std::string& home,
                   const std::string& usual_home) {
  if (Words chosen = words_in(variable); !chosen.empty()) return chosen;
  const std::string installed = environment_variable(home).value_or(usual_home) + "/bin/" + name;
  for (const std::string& program : {name, installed}) {
    if (const auto found = find_program(program)) return {*found};
  }
  throw Fault(Status::kFailed,
              fmt::format("needs {}, which is neither in PATH nor under {}; {} can name it", name,
                          home, variable));
}

Toolchain cuda_toolchain(int capability) {
  constexpr int kHopper = 90;
  // With the "a" come the instructions of that one architecture, such as wgmma.
  const std::string arch = fmt::format("{}{}", capability, capability >= kHopper ? "a" : "");
  Words compiler = gpu_compiler("CUDACXX", "nvcc", "CUDA_HOME", "/usr/local/cuda");
  return {.compiler = std::move(compiler),
          .code_flags = {"-O3", fmt::format("-gencode=arch=compute_{0},code=sm_{0}", arch)},
          .other_flags = {"-std=c++20", "-Xcompiler=-fPIC"},
          .to_preprocess = {"-E", "-Xcompiler=-dD"},
          .to_link = {"-shared", "-Xlinker=-z,defs"},
          .uses_shell = true};
}

Toolchain hip_toolchain(const std::string& gpu_name) {
  Words compiler = gpu_compiler("HIPCXX", "hipcc", "ROCM_PATH", "/opt/rocm");
  return {.compiler = std::move(compiler),
          .code_flags = {"-O3"},
          .other_flags = {"-std=c++20", "-fPIC"},
          .to_preprocess = {"--cuda-host-only", "-E", "-dD"},
          .to_link = {"-shared", "-Wl,-z,defs"},
          .uses_shell = true,
          .target = gpu_name};
}

}  // namespace

Toolchain toolchain_for(const std::filesystem::path& source, const std::optional<gpu::Facts>& gpu) {
  if (gpu && source.extension() == ".cu") return cuda_toolchain(gpu->capability);
  if (gpu && source.extension() == ".hip") return hip_toolchain(gpu->name);
  return host_toolchain(source.extension() == ".c");
}

}  // namespace opgauge
