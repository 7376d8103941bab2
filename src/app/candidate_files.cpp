#include "app/candidate_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "app/compile.h"
#include "app/python.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostCandidates = 100'000;

/// A leading underscore marks a module that the candidates import.
bool is_kernel(const fs::path& file) {
  const std::string name = file.filename();
  return !name.starts_with('.') && !name.starts_with('_') &&
         (is_source(file) || file.extension() == ".py" || file.extension() == ".so");
}

}  // namespace

std::vector<std::string> candidate_files(const CompareRequest& request) {
  const std::string& folder = request.candidates.directory;
  const fs::path reference = file_of_target(request.definition.reference).value_or("");
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError(fmt::format("--candidates '{}': {}", folder, error.message()));
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : entries) {
    if (!is_kernel(entry) || !entry.is_regular_file(error) ||
        fs::equivalent(entry, reference, error))
      continue;
    files.push_back(entry.path());
    if (files.size() > kMostCandidates) {
      throw InputError(
          fmt::format("--candidates '{}': more than {} files", folder, kMostCandidates));
    }
  }
  if (files.empty()) {
    throw InputError(fmt::format("--candidates '{}': holds no file that ends in {}, .so or .py",
                                 folder, join(source_extensions(), ", ")));
  }
  std::ranges::sort(files, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

}  // namespace opgauge
