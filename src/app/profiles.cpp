#include "app/profiles.h"

#include <fmt/core.h>

#include "advise/advise.h"
#include "app/installation.h"
#include "base/large_vector.h"

namespace opgauge {
namespace {

Rulebook rulebook_with(const std::vector<std::string>& user_files) {
  std::vector<std::string> files;
  for (const char* name : {"fields", "conditions", "timeline", "kernels", "ascend"}) {
    files.push_back(support_directory() / "rules" / fmt::format("{}.yaml", name));
  }
  files.insert(files.end(), user_files.begin(), user_files.end());
  return Rulebook(files);
}

Capture load(const std::string& path, const ReadProgress& progress,
             std::function<bool(const std::string&)> keeps_counter) {
  keep_freed_memory();
  return load_capture(path, {std::move(keeps_counter), [&](double done) { progress(path, done); }});
}

}  // namespace

void check_analysis(const AnalyzeRequest& request) {
  rulebook_with(request.rule_files);
  if (!request.chip.empty()) read_peaks(request.chip);
}

Analysis analyze(const AnalyzeRequest& request, const ReadProgress& progress) {
  const Rulebook rulebook = rulebook_with(request.rule_files);
  const auto peaks = request.chip.empty() ? std::nullopt : std::optional(read_peaks(request.chip));
  const Capture capture = load(request.path, progress, [&](const std::string& field) {
    return rulebook.reads_counter(field);
  });
  return advise(capture, rulebook, peaks);
}

Diff diff_profiles(const DiffRequest& request, const ReadProgress& progress) {
  const Capture before = load(request.before, progress, is_builtin_counter);
  const Capture after = load(request.after, progress, is_builtin_counter);
  return compare_captures(before, after, request);
}

RuleList explain_rules(const std::vector<std::string>& rule_files, const std::string& id,
                       bool all) {
  return list_rules(rulebook_with(rule_files), id, all);
}

}  // namespace opgauge
