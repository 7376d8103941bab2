#include "profile/search.h"

#include <fmt/core.h>
#include <string.h>  // NOLINT(modernize-deprecated-headers): strverscmp is not in <cstring>.

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.h"
#include "base/parallel.h"
#include "profile/ascend/raw_capture.h"
#include "profile/profile_file.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFiles = 100'000;
constexpr std::string_view kRaw = "ascend-raw";

/// It comes after `kernel_details`, which knows the framework's steps, and before all else.
constexpr size_t kRawPreference = 1;

struct Candidate {
  fs::path path;
  std::string format;
  size_t preference = 0;
  bool is_companion = false;
  std::string fault;
  fs::path run;
};

bool is_side_file(const fs::path& file) {
  return file.extension() != ".csv" && ascend::part_of_capture(file.parent_path());
}

/// Files, and the folders of raw captures in place of their own files.
std::vector<Candidate> files_under(const std::string& folder) {
  std::vector<Candidate> files;
  try {
    if (ascend::part_of_capture(fs::weakly_canonical(folder))) return {{folder, std::string(kRaw)}};
    std::set<fs::path> captures;
    using enum fs::directory_options;
    for (fs::recursive_directory_iterator at(folder, skip_permission_denied), end; at != end;
         ++at) {
      std::error_code error;
      const std::string name = at->path().filename();
      if (name.starts_with('.') ||
          (name == "data" && ascend::part_of_capture(at->path().parent_path()))) {
        at.disable_recursion_pending();
      } else if (at->is_regular_file(error)) {
        if (!is_side_file(at->path())) files.push_back({at->path()});
      } else if (ascend::part_of_capture(at->path())) {
        const fs::path capture = at->path().parent_path();
        if (captures.insert(capture).second) files.push_back({capture, std::string(kRaw)});
      }
      if (files.size() > kMostFiles) {
        throw InputError(
            fmt::format("'{}' holds over {} files; name a folder in it", folder, kMostFiles));
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot search '{}': {}", folder, error.code().message()));
  }
  std::ranges::sort(files, [](const Candidate& a, const Candidate& b) {
    return strverscmp(a.path.c_str(), b.path.c_str()) < 0;
  });
  return files;
}

void recognise(Candidate& candidate) {
  if (candidate.format == kRaw) {
    candidate.preference = ascend::has_readable_tasks(candidate.path) ? kRawPreference : SIZE_MAX;
    return;
  }
  try {
    const ProfileFile file(candidate.path);
    candidate.format = file.format();
    if (!candidate.format.empty()) candidate.preference = 2 * file.preference();
    candidate.is_companion = file.is_companion();
    // A rank that died leaves its trace empty.
    const std::string name = candidate.path.filename();
    if (candidate.format.empty() && name.find(".trace.json") != std::string::npos) {
      candidate.fault = "it holds no events";
    }
  } catch (const InputError& error) {
    candidate.fault = error.what();
  }
}

/// Files in one such folder are one run in several formats, or its ranks in one.
fs::path run_of(const fs::path& folder, const std::set<fs::path>& captures) {
  fs::path run;
  fs::path walked;
  for (const fs::path& part : folder) {
    walked /= part;
    const std::string name = part.string();
    if (name.ends_with("_ascend_pt") || name.ends_with("_ascend_ms")) return walked;
    if (name.starts_with("PROF_") || captures.contains(walked)) run = walked;
  }
  return run.empty() ? folder : run;
}

/// msprof ends a name with the time of the export: op_summary_slice_0_20250101120000.csv.
std::string export_time(const fs::path& file) {
  const std::string stem = file.stem();
  const std::string last = stem.substr(stem.rfind('_') + 1);
  const bool is_time =
      last.size() >= 14 && last.find_first_not_of("0123456789") == std::string::npos;
  return is_time ? last : "";
}

/// What the files of one process have in common.
std::string source_of(const Candidate& file) {
  const std::string name = file.path.filename();
  for (const std::string_view part :
       {"_slice_", "kernel_trace.csv", "memory_copy_trace.csv", "hip_api_trace.csv"}) {
    if (const size_t at = name.find(part); at != std::string::npos) {
      return file.path.parent_path() / name.substr(0, at);
    }
  }
  return file.path;
}

/// A capture that was exported twice holds each table twice. Slices carry their own times.
bool is_outdated(const Candidate& file, const std::vector<Candidate>& run) {
  const std::string time = export_time(file.path);
  const auto untimed = [](const fs::path& path) {
    return path.string().substr(0, path.string().rfind('_'));
  };
  const bool is_one_capture = file.run.filename().string().starts_with("PROF_");
  return is_one_capture && !time.empty() && std::ranges::any_of(run, [&](const Candidate& other) {
           return other.format == file.format && untimed(other.path) == untimed(file.path) &&
                  export_time(other.path) > time;
         });
}

void note(Caveat& caveat, std::string place) {
  ++caveat.count;
  if (caveat.places.size() < Caveat::kMostPlaces) caveat.places.push_back(std::move(place));
}

void choose(const std::vector<Candidate>& run, Search& search, Caveat& passed_over) {
  const std::string best = std::ranges::min(run, {}, &Candidate::preference).format;
  for (const Candidate& file : run) {
    if (file.format == kRaw && (file.preference == kRawPreference || best == kRaw))
      search.raw_captures.push_back(file.path);
  }
  std::map<std::string, size_t> sources;
  for (const bool companions : {false, true}) {
    for (const Candidate& file : run) {
      if (file.is_companion != companions) continue;
      const std::string source = source_of(file);
      if (companions ? !sources.contains(source) : file.format != best || is_outdated(file, run)) {
        note(passed_over, file.path);
        continue;
      }
      const auto [entry, is_new] = sources.try_emplace(source, search.sources.size());
      if (is_new) search.sources.emplace_back();
      search.sources[entry->second].push_back(file.path);
    }
  }
}

Search search_folder(const std::string& folder) {
  std::vector<Candidate> files = files_under(folder);
  parallel_for(std::ssize(files), [&](int64_t index) { recognise(files[index]); });

  Caveat unreadable{Caveat::Severity::kWarning, "unreadable-files", "Files could not be read",
                    folder};
  Caveat passed_over{Caveat::Severity::kNote, "passed-over",
                     "Files were left for a fuller or later one in the same run's folder", folder};
  std::map<fs::path, size_t> positions;
  std::vector<std::vector<Candidate>> runs;
  std::set<fs::path> captures;
  for (const Candidate& file : files) {
    if (file.format == kRaw) captures.insert(file.path);
  }
  for (Candidate& file : files) {
    if (!file.fault.empty())
      note(unreadable, fmt::format("{}: {}", file.path.string(), file.fault));
    if (file.format.empty()) continue;
    file.run = run_of(file.format == kRaw ? file.path : file.path.parent_path(), captures);
    const auto [entry, is_new] = positions.try_emplace(file.run, runs.size());
    if (is_new) runs.emplace_back();
    runs[entry->second].push_back(file);
  }
  Search search;
  for (const auto& run : runs) choose(run, search, passed_over);
  if (search.sources.empty()) {
    throw InputError(fmt::format("found no profile among the {} files in '{}'{}", files.size(),
                                 folder, unreadable.count > 0 ? "; " + unreadable.places[0] : ""));
  }
  for (const Caveat& caveat : {unreadable, passed_over}) {
    if (caveat.count > 0) search.caveats.push_back(caveat);
  }
  return search;
}

}  // namespace

Search search_path(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error) ? search_folder(path) : Search{{{path}}};
}

}  // namespace opgauge
