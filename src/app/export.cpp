#include "app/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/large_vector.h"
#include "base/parallel.h"
#include "profile/ascend/reports/reports.h"
#include "profile/search.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;
using enum ExportRequest::Form;

/// No file replaces an old one until all are written.
class Exporter {
 public:
  Exporter(const ExportRequest& request, std::vector<std::string> sources)
      : request_(request), sources_(std::move(sources)) {
    std::error_code error;
    fs::create_directories(request.folder, error);
    if (error) refuse_write(request.folder, error.value());
  }

  Created write(const std::vector<ExportTable>& tables,
                const std::function<void(Draft&)>& write_timeline, Caveats caveats) {
    std::vector<std::function<void()>> jobs;
    if (request_.form == kSqlite)
      jobs.emplace_back([&, &file = draft("profile.sqlite")] { write_sqlite(tables, file); });
    for (const ExportTable& table : tables) {
      if (request_.form == kCsv)
        jobs.emplace_back([&, &file = draft(table.name + ".csv")] { write_csv(table, file); });
    }
    if (request_.form != kSqlite && request_.with_timeline) {
      // It takes longest, so it starts first.
      jobs.emplace(jobs.begin(),
                   [&, &file = draft(request_.form == kCsv ? "msprof.json" : "trace.json")] {
                     write_timeline(file);
                   });
    }
    parallel_for(std::ssize(jobs), [&](int64_t index) { jobs[index](); });
    Created created{.schema = "opgauge.export/1", .caveats = std::move(caveats)};
    for (Draft& file : drafts_) {
      file.commit();
      created.files.push_back(file.target());
    }
    return created;
  }

 private:
  Draft& draft(const std::string& name) {
    const fs::path target = fs::path(request_.folder) / name;
    std::error_code error;
    if (fs::is_directory(target, error)) refuse_write(target, EISDIR);
    if (std::ranges::any_of(sources_, [&](const std::string& source) {
          return fs::equivalent(source, target, error);
        })) {
      throw InputError(
          fmt::format("'{}' is the profile itself; choose another --output-dir", target.string()));
    }
    return drafts_.emplace_back(target);
  }

  const ExportRequest& request_;
  std::vector<std::string> sources_;
  std::deque<Draft> drafts_;
};

struct RawCaptures {
  ascend::Captures all;
  Caveats caveats;
};

/// One that cannot be read is left out, unless none can.
RawCaptures open_all(const Search& search, const ascend::Selection& selection, bool calculates) {
  const std::vector<std::string>& paths = search.raw_captures;
  RawCaptures captures{ascend::Captures(paths.size())};
  std::vector<std::string> faults(paths.size());
  parallel_for(std::ssize(paths), [&](int64_t index) {
    try {
      captures.all[index] = std::make_unique<ascend::RawCapture>(paths[index], selection);
      if (calculates) captures.all[index]->calculate();
    } catch (const InputError& error) {
      faults[index] = fmt::format("cannot read '{}': {}", paths[index], error.what());
    }
  });
  for (size_t index = 0; index < paths.size(); ++index) {
    const Caveats own = captures.all[index]
                            ? captures.all[index]->caveats
                            : Caveats{{Caveat::Severity::kWarning, "unreadable-files",
                                       "Left out: " + faults[index], paths[index], 1}};
    captures.caveats.insert(captures.caveats.end(), own.begin(), own.end());
  }
  std::erase(captures.all, nullptr);
  if (captures.all.empty()) throw InputError(faults[0]);
  return captures;
}

Created export_raw(const ExportRequest& request, const Search& search) {
  RawCaptures captures = open_all(search, request.selection, true);
  for (const std::vector<std::string>& source : search.sources) {
    if (std::ranges::count(search.raw_captures, source[0]) > 0) continue;
    tally(captures.caveats, {Caveat::Severity::kNote,
                             "passed-over",
                             "Only the raw captures were exported, not these",
                             request.path,
                             1,
                             {source[0]}});
  }
  const auto write_timeline = [&](Draft& file) { ascend::write_timeline(captures.all, file); };
  return Exporter(request, {})
      .write(ascend::reports_of(captures.all), write_timeline, captures.caveats);
}

Search search_for_raw(const ExportRequest& request, const char* option_that_needs_one) {
  Search search = search_path(request.path);
  if (search.raw_captures.empty() && option_that_needs_one != nullptr) {
    throw InputError(fmt::format("{} for raw Ascend captures, and '{}' holds none",
                                 option_that_needs_one, request.path));
  }
  return search;
}

}  // namespace

Created export_profile(const ExportRequest& request, const ReadProgress& progress) {
  if (request.form == kTrace && !request.with_timeline) {
    throw InputError("--as trace writes only the timeline, which --no-timeline leaves out");
  }
  keep_freed_memory();
  const Search search = search_for_raw(
      request, request.selection.is_whole() ? nullptr : "--model-id and --iteration-id are");
  if (!search.raw_captures.empty() && request.form != kTrace) return export_raw(request, search);

  const Capture capture = load_capture(
      request.path, search,
      {nullptr, [&](double done) { progress(request.path, done); }, request.selection});
  std::vector<std::string> sources;
  for (const auto& profile : capture.profiles)
    sources.insert(sources.end(), profile->files.begin(), profile->files.end());
  return Exporter(request, sources)
      .write(
          export_tables(capture), [&](Draft& file) { write_trace(capture, file); },
          capture.caveats);
}

ExportPlan plan_export(const ExportRequest& request) {
  const RawCaptures captures =
      open_all(search_for_raw(request, "--plan is"), request.selection, false);
  ExportPlan plan{.caveats = captures.caveats};
  for (const auto& capture : captures.all) capture->add_to(plan);
  return plan;
}

}  // namespace opgauge
