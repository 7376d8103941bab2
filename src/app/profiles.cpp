#include "app/profiles.h"

#include <fmt/core.h>

#include "advise/advise.h"
#include "advise/work/profile_work.h"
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
  Analysis analysis = advise(capture, rulebook, peaks);
  // Where the times cannot be trusted with a breakdown, they cannot be drawn either.
  if (request.with_tracks) analysis.tracks = analysis.breakdown ? tracks_of(capture) : Tracks();
  return analysis;
}

Diff diff_profiles(const DiffRequest& request, const ReadProgress& progress) {
  const Capture before = load(request.before, progress, is_builtin_counter);
  const Capture after = load(request.after, progress, is_builtin_counter);
  return compare_captures(before, after, request);
}

Projection read_work(const std::string& path, const Log& log) {
  const Capture capture =
      load(path, [](const std::string&, double) {}, [](const std::string&) { return false; });
  for (const Caveat& caveat : capture.caveats) {
    if (caveat.severity != Caveat::Severity::kNote)
      log(LogLevel::kWarning, fmt::format("{}: {}", path, caveat.message));
  }
  return work_of(capture);
}

RuleList explain_rules(const std::vector<std::string>& rule_files, const std::string& id,
                       bool all) {
  return list_rules(rulebook_with(rule_files), id, all);
}

}  // namespace opgauge
