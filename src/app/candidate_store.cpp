#include "app/candidate_store.h"

#include <algorithm>

#include "app/compile.h"
#include "base/hash.h"
#include "model/json.h"
#include "model/saved/saved_result.h"

namespace opgauge {
namespace {

constexpr std::chrono::days kKept{7};

/// An installed package's thousands of files stand as their folder, which any upgrade changes.
std::string stand_in_for(const std::string& file) {
  constexpr std::string_view kEnding = "-packages/";
  const size_t found = std::min(file.find("/site-packages/"), file.find("/dist-packages/"));
  return found == std::string::npos ? file
                                    : file.substr(0, file.find(kEnding, found) + kEnding.size());
}

std::set<std::string> telling_files(const std::set<std::string>& files) {
  std::set<std::string> telling;
  for (const std::string& file : files) {
    if (!is_compiled_plugin(file)) telling.insert(stand_in_for(file));
  }
  return telling;
}

}  // namespace

CandidateStore::CandidateStore(const std::filesystem::path& folder, const std::string& terms,
                               std::set<std::string> common_files, Log log)
    : common_files_(std::move(common_files)), store_(std::move(log), "this run cannot be resumed") {
  std::string key = terms;
  for (const std::string& file : telling_files(common_files_)) key += file + stamp_of(file);
  key_ = digest_of(key);
  store_.open(folder, kKept);
}

std::optional<Candidate> CandidateStore::find(const std::string& file) {
  std::optional<ResultCache::Entry> entry;
  store_.use([&](ResultCache& store) { entry = store.find(key_ + file); });
  if (!entry) return std::nullopt;
  try {
    Candidate found = candidate_from_json(entry->document);
    found.file = file;
    found.is_resumed = true;
    return found;
  } catch (const std::exception&) {
    return std::nullopt;  // A damaged entry is judged again, and replaced.
  }
}

void CandidateStore::keep(const Candidate& candidate, const std::set<std::string>& files) {
  // The folder is not among them: new candidates arrive in it all the time.
  std::set<std::string> own{std::filesystem::absolute(candidate.file)};
  std::ranges::set_difference(files, common_files_, std::inserter(own, own.end()));
  store_.use([&](ResultCache& store) {
    store.put(key_ + candidate.file, to_json_line(candidate), telling_files(own));
  });
}

}  // namespace opgauge
