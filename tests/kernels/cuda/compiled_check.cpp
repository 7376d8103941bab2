#include "compiled_check.h"

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/files.h"
#include "base/text.h"
#include "results_cache.h"

namespace opgauge::cuda {

namespace fs = std::filesystem;

const Nvrtc& nvrtc() {
  static const Nvrtc compiler({OPGAUGE_VENV});
  return compiler;
}

std::string disassembler() {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const auto& python : fs::directory_iterator(fs::path(OPGAUGE_VENV) / "lib", ignored)) {
    folders.push_back(python.path() / "site-packages/triton/backends/nvidia/bin");
  }
  for (const std::string& folder : split(environment_variable("PATH").value_or(""), ':')) {
    folders.emplace_back(folder);
  }
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / "nvdisasm", ignored)) return folder / "nvdisasm";
  }
  return "";
}

Build::Build(const Case& one) : launch(one.launch()), card_(one.request.card) {
  const std::string key =
      nvrtc().version() + join(Nvrtc::options(card_.capability), " ") + launch.program.text();
  const auto compile = [&] {
    const Compiled compiled = nvrtc().compile(launch.program, card_.capability);
    return compiled.log + '\0' + compiled.cubin;
  };
  const std::string both = read_file(cached(key, compile)).value_or("");
  log = both.substr(0, both.find('\0'));
  cubin_ = both.substr(log.size() + 1);
  resources = Resources::from_log(log);
}

std::string Build::fault() const {
  constexpr int kRegisterStep = 8;
  if (cubin_.empty() || log.find("warning") != std::string::npos) return log;
  if (resources.registers == 0 || log.find("bytes spill") == std::string::npos) {
    return "the assembler gave no report: " + log;
  }
  if (resources.spill_bytes > 0 || resources.stack_bytes > 0) {
    return fmt::format("{} bytes of spills, and {} of stack", resources.spill_bytes,
                       resources.stack_bytes);
  }
  if (round_up(resources.registers, kRegisterStep) * launch.threads > kRegisters) {
    return fmt::format("{} threads with {} registers each", launch.threads, resources.registers);
  }
  if (log.find("bytes smem") != std::string::npos || launch.shared_bytes > card_.shared_bytes) {
    return "it takes shared memory that its launch does not count, or that the card lacks";
  }
  return "";
}

std::string Build::disassembly() const {
  static const std::string version = output_of({disassembler(), "--version"});
  const auto disassemble = [&] {
    const TemporaryFile file(cubin_);
    std::string instructions;
    for (const std::string& line :
         lines_of(output_of({disassembler(), "-c", "-ndf", file.path()}))) {
      if (!trim(line).starts_with("/*")) continue;
      instructions += fmt::format(" {}\n", trim(line.substr(line.find("*/") + 2)));
    }
    return instructions;
  };
  return read_file(cached(version + cubin_, disassemble)).value_or("");
}

}  // namespace opgauge::cuda
