#include "tensile/file_kind.h"

#include <fmt/core.h>

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::tensile {
namespace {

struct KindFacts {
  std::string_view noun;
  std::string_view use;
};

constexpr std::array<KindFacts, 5> kKinds{{
    {},
    {"a settings file", "give it to `opgauge tensile` as SETTINGS"},
    {"a tuning file for TensileLite", "Tensile itself runs it, and writes library logic"},
    {"a library logic file", "`opgauge tensile results` shows its winners"},
    {"a log of GEMM calls", "`opgauge tensile --from` takes its sizes"},
}};

FileKind kind_of_line(std::string_view line) {
  const auto has = [&](std::string_view word) { return line.find(word) != std::string_view::npos; };
  if (trim(line).starts_with('#')) return FileKind::kUnknown;
  if (line.starts_with("GlobalParameters:") || line.starts_with("BenchmarkProblems:")) {
    return FileKind::kTuning;
  }
  if (line.starts_with("ExactLogic:") || line.starts_with("ScheduleName:") ||
      (line.starts_with("- ") && has("MinimumRequiredVersion"))) {
    return FileKind::kLogic;
  }
  if (has("hipblaslt-bench -") || has("rocblas-bench -") || has("function: ")) {
    return FileKind::kLog;
  }
  return line.starts_with("DataType:") || line.starts_with("Sizes:") ? FileKind::kSettings
                                                                     : FileKind::kUnknown;
}

FileKind kind_of(std::string_view text) {
  constexpr size_t kLookedAt = 1 << 18;
  for (const std::string& line : lines_of(text.substr(0, kLookedAt))) {
    if (const FileKind kind = kind_of_line(line); kind != FileKind::kUnknown) return kind;
  }
  return FileKind::kUnknown;
}

}  // namespace

void require_kind(FileKind wanted, std::string_view text) {
  const FileKind kind = kind_of(text);
  if (kind == wanted || kind == FileKind::kUnknown) return;
  const KindFacts& found = kKinds[static_cast<size_t>(kind)];
  throw InputError(fmt::format("this is {}, not {}; {}", found.noun,
                               kKinds[static_cast<size_t>(wanted)].noun, found.use));
}

}  // namespace opgauge::tensile
