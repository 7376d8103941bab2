#pragma once

#include <string>

#include "app/profiles.h"
#include "model/created.h"
#include "model/export_plan.h"
#include "profile/ascend/selection.h"

// Each throws InputError.

namespace opgauge {

struct ExportRequest {
  enum class Form : uint8_t { kCsv, kSqlite, kTrace };

  std::string path;
  std::string folder;
  Form form = Form::kCsv;
  bool with_timeline = true;
  ascend::Selection selection;
};

Created export_profile(const ExportRequest& request, const ReadProgress& progress);
ExportPlan plan_export(const ExportRequest& request);

}  // namespace opgauge
