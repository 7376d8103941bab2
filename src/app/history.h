#pragma once

#include <filesystem>

#include "base/log.h"
#include "model/history.h"
#include "model/saved/saved_result.h"

namespace opgauge {

/// Where what outlasts the cache is kept.
std::filesystem::path data_directory();

/// Each returns the run's id. If it cannot be kept, the log is told, and nothing is thrown.
std::optional<int64_t> keep_in_history(const CompareResult& result, const Log& log);
std::optional<int64_t> keep_in_history(const TuneResult& result, const Log& log);

// Each throws InputError.
History read_history(const HistoryRequest& request);
SavedResult read_past_run(int64_t id);
SavedResult read_saved_result(const std::filesystem::path& file);

}  // namespace opgauge
