#include "device/gpu/libraries.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge::gpu {
namespace {

namespace fs = std::filesystem;

/// The folders of pip's NVIDIA packages under a prefix.
std::vector<fs::path> wheel_homes(const fs::path& prefix) {
  std::vector<fs::path> homes;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib", ignored)) {
    if (!entry.path().filename().string().starts_with("python3")) continue;
    homes.insert(homes.end(),
                 {entry.path() / "site-packages/nvidia", entry.path() / "dist-packages/nvidia"});
  }
  std::ranges::sort(homes);
  return homes;
}

}  // namespace

std::vector<fs::path> python_prefixes() {
  const auto lines = lines_of(environment_variable(kPrefixesVariable).value_or(""));
  return {lines.begin(), lines.end()};
}

std::vector<fs::path> library_folders(std::vector<fs::path> prefixes, std::string_view wheel) {
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment_variable(name)) prefixes.emplace_back(*prefix);
  }
  prefixes.emplace_back("/usr/local/cuda");
  std::vector<fs::path> folders(1);
  for (const fs::path& prefix : prefixes) {
    folders.insert(folders.end(), {prefix / "lib64", prefix / "lib"});
    for (const fs::path& home : wheel_homes(prefix)) {
      folders.insert(folders.end(), {home / "cu13/lib", home / wheel / "lib"});
    }
  }
  return folders;
}

VendorLibrary open_library(const std::string& variable, std::string_view wheel,
                           const std::vector<std::string>& names) {
  const auto named = environment_variable(variable);
  std::vector<std::string> files;
  for (const std::string& name : names) {
    for (const fs::path& folder : library_folders(python_prefixes(), wheel)) {
      files.push_back(folder / name);
    }
  }
  VendorLibrary library(named ? std::vector{*named} : files);
  if (library.is_open()) return library;
  throw InputError(named ? fmt::format("{}: '{}' cannot be loaded", variable, *named)
                         : fmt::format("{} is not installed; it comes with PyTorch's wheels, and "
                                       "{} can name its file",
                                       join(names, " or "), variable));
}

}  // namespace opgauge::gpu
