#pragma once

#include <mutex>
#include <set>

#include "app/cases.h"
#include "app/dispensable.h"
#include "store/result_cache.h"

namespace opgauge {

/// What a request and this machine say of every case alike.
std::string key_of_run(const CompareRequest& request, const Environment& environment,
                       const Python& python);

/// Reuses whole cases. A look-up starts no process: the key holds what the request and the machine
/// say, and each entry lists the files that turned out to matter. If the store fails, it warns and
/// does nothing from then on.
class CaseCache {
 public:
  CaseCache(const CompareRequest& request, const Environment& environment, const Python& python,
            const Discovery& discovery, Log log);

  /// Also notes in `environment` the versions that it was measured with.
  std::optional<CaseResult> find(const Case& one, Environment& environment);

  /// For any thread.
  void note_files(const std::vector<std::string>& files);

  /// Unless it has a fault, which deserves another look.
  void keep(const Case& one, const CaseResult& result, const Environment& environment);

 private:
  std::string key_of(const Case& one) const;

  Log log_;
  Dispensable<ResultCache> store_;
  std::string run_key_;
  std::mutex mutex_;
  std::set<std::string> files_;
};

}  // namespace opgauge
