#include "kernels/cuda/nvrtc.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "device/gpu/libraries.h"

namespace opgauge::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestMajor = 12;

/// Empty if the library is not NVRTC.
std::string version_of(VendorLibrary& library) {
  int major = 0;
  int minor = 0;
  return library.call("nvrtcVersion", &major, &minor) ? fmt::format("{}.{}", major, minor) : "";
}

/// NVRTC opens its builtins by their bare name, which the loader would not find in a wheel.
VendorLibrary open_with_builtins(const fs::path& file) {
  VendorLibrary library({file.c_str()});
  if (const std::string version = version_of(library); !version.empty()) {
    const VendorLibrary builtins(
        {(file.parent_path() / ("libnvrtc-builtins.so." + version)).c_str()});
  }
  return library;
}

VendorLibrary find_library(const std::vector<fs::path>& prefixes, int newest_major) {
  if (const auto named = environment_variable("OPGAUGE_NVRTC")) {
    VendorLibrary library = open_with_builtins(*named);
    if (!version_of(library).empty()) return library;
    throw InputError(fmt::format("OPGAUGE_NVRTC: '{}' cannot be loaded as NVRTC", *named));
  }
  if (newest_major < kOldestMajor) {
    throw InputError(
        fmt::format("the native CUDA kernels need a driver for CUDA {} or later", kOldestMajor));
  }
  const std::vector<fs::path> folders = gpu::library_folders(prefixes, "cuda_nvrtc");
  std::vector<std::string> names;
  for (int major = newest_major; major >= kOldestMajor; --major) {
    names.push_back(fmt::format("libnvrtc.so.{}", major));
    for (const fs::path& folder : folders) {
      VendorLibrary library = open_with_builtins(folder / names.back());
      if (!version_of(library).empty()) return library;
    }
  }
  throw InputError(
      fmt::format("NVRTC ({}) is not installed; it comes with the CUDA toolkit and with PyTorch's "
                  "wheels, and OPGAUGE_NVRTC can name its file",
                  join(names, " or ")));
}

/// The sum of the numbers that stand before each " `unit`".
int count_of(std::string_view unit, std::string_view log) {
  int64_t total = 0;
  for (size_t at = log.find(unit); at != std::string::npos; at = log.find(unit, at + 1)) {
    const std::string_view before = trim(log.substr(0, at));
    total += parse_integer(before.substr(before.find_last_of(" \n") + 1)).value_or(0);
  }
  return static_cast<int>(total);
}

/// What `nvrtcGet<what>` gives.
std::string fetch(VendorLibrary& library, void* program, const std::string& what) {
  size_t size = 0;
  if (!library.call(("nvrtcGet" + what + "Size").c_str(), program, &size)) return "";
  std::string content(size, '\0');
  return library.call(("nvrtcGet" + what).c_str(), program, content.data()) ? content : "";
}

}  // namespace

Resources Resources::from_log(const std::string& log) {
  return {count_of("registers", log), count_of("bytes stack frame", log),
          count_of("bytes spill", log)};
}

Nvrtc::Nvrtc(const std::vector<fs::path>& prefixes, int newest_major)
    : library_(find_library(prefixes, newest_major)), version_(version_of(library_)) {}

bool Nvrtc::is_at_least(int major, int minor) const {
  const std::vector<std::string> parts = split(version_, '.');
  return std::pair(std::stoi(parts.front()), std::stoi(parts.back())) >= std::pair(major, minor);
}

std::vector<std::string> Nvrtc::options(int capability) {
  return {fmt::format("--gpu-architecture=sm_{}", capability), "--std=c++20",
          "--device-as-default-execution-space", "--ptxas-options=-v"};
}

Compiled Nvrtc::compile(const Program& program, int capability) const {
  std::vector<std::string> all = options(capability);
  if (is_at_least(12, 4)) all.emplace_back("--minimal");  // It starts sooner.
  return compile(program.text(), program.entry + ".cu", all);
}

Compiled Nvrtc::compile(const std::string& text, const std::string& file_name,
                        const std::vector<std::string>& options) const {
  VendorLibrary library = library_;  // It keeps its last problem, so each call has its own.
  void* program = nullptr;
  if (!library.call("nvrtcCreateProgram", &program, text.c_str(), file_name.c_str(), 0, nullptr,
                    nullptr)) {
    return {"", library.problem()};
  }
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);
  // Its own cache would start the driver in this process, and keep back the assembler's report.
  if (is_at_least(12, 9)) words.push_back("--no-cache");
  Compiled compiled;
  if (library.call("nvrtcCompileProgram", program, static_cast<int>(words.size()), words.data())) {
    compiled.cubin = fetch(library, program, "CUBIN");
  }
  compiled.log = fetch(library, program, "ProgramLog");
  std::erase(compiled.log, '\0');
  if (compiled.cubin.empty() && compiled.log.empty()) compiled.log = library.problem();
  library.call("nvrtcDestroyProgram", &program);
  return compiled;
}

}  // namespace opgauge::cuda
