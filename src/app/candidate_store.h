#pragma once

#include <set>

#include "app/dispensable.h"
#include "model/compare_result.h"
#include "store/result_cache.h"

namespace opgauge {

/// Judgements that outlast the run, so that the next need not repeat them. If the store fails, it
/// warns and does nothing from then on.
class CandidateStore {
 public:
  /// `terms` and `common_files` are what every judgement depends on. Make it before the candidates
  /// are first read.
  CandidateStore(const std::filesystem::path& folder, const std::string& terms,
                 std::set<std::string> common_files, Log log);

  std::optional<Candidate> find(const std::string& file);
  void keep(const Candidate& candidate, const std::set<std::string>& files);

 private:
  std::set<std::string> common_files_;
  std::string key_;
  Dispensable<ResultCache> store_;
};

}  // namespace opgauge
