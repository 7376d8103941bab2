#include "app/profiles.h"

#include <fmt/core.h>

#include <deque>

#include "advise/advise.h"
#include "app/installation.h"
#include "base/error.h"
#include "base/large_vector.h"
#include "profile/export/export.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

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

Created export_profile(const ExportRequest& request, const ReadProgress& progress) {
  using enum ExportRequest::Form;
  if (request.form == kTrace && !request.with_timeline) {
    throw InputError("--as trace writes only the timeline, which --no-timeline leaves out");
  }
  const Capture capture = load(request.path, progress, nullptr);
  std::error_code error;
  fs::create_directories(request.folder, error);
  if (error) refuse_write(request.folder, error.value());

  // No file replaces an old one until all are written.
  std::deque<Draft> drafts;
  const auto draft = [&](const std::string& name) -> Draft& {
    const fs::path target = fs::path(request.folder) / name;
    if (fs::is_directory(target, error)) refuse_write(target, EISDIR);
    for (const auto& profile : capture.profiles) {
      for (const std::string& source : profile->files) {
        if (!fs::equivalent(source, target, error)) continue;
        throw InputError(fmt::format("'{}' is the profile itself; choose another --output-dir",
                                     target.string()));
      }
    }
    return drafts.emplace_back(target);
  };
  if (request.form == kSqlite) write_sqlite(export_tables(capture), draft("profile.sqlite"));
  if (request.form == kCsv) {
    for (const ExportTable& table : export_tables(capture))
      write_csv(table, draft(table.name + ".csv"));
  }
  if (request.form != kSqlite && request.with_timeline) {
    write_trace(capture, draft(request.form == kCsv ? "msprof.json" : "trace.json"));
  }
  Created created{.schema = "opgauge.export/1", .caveats = capture.caveats};
  for (Draft& file : drafts) {
    file.commit();
    created.files.push_back(file.target());
  }
  return created;
}

RuleList explain_rules(const std::vector<std::string>& rule_files, const std::string& id,
                       bool all) {
  return list_rules(rulebook_with(rule_files), id, all);
}

}  // namespace opgauge
