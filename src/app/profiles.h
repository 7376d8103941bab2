#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/analysis.h"
#include "model/created.h"
#include "model/diff.h"

// The use cases that read profiles. Each throws InputError.

namespace opgauge {

/// Told which path is being read, and the share of it that is done.
using ReadProgress = std::function<void(const std::string& path, double done)>;

struct ExportRequest {
  enum class Form : uint8_t { kCsv, kSqlite, kTrace };

  std::string path;
  std::string folder;
  Form form = Form::kCsv;
  bool with_timeline = true;
};

Analysis analyze(const AnalyzeRequest& request, const ReadProgress& progress);
Diff diff_profiles(const DiffRequest& request, const ReadProgress& progress);
Created export_profile(const ExportRequest& request, const ReadProgress& progress);
RuleList explain_rules(const std::vector<std::string>& rule_files, const std::string& id, bool all);

}  // namespace opgauge
