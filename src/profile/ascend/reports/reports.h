#pragma once

#include <memory>
#include <vector>

#include "profile/ascend/raw_capture.h"
#include "profile/export/export.h"

namespace opgauge::ascend {

using Captures = std::vector<std::unique_ptr<RawCapture>>;
using Tables = std::vector<ExportTable>;

/// msprof's reports of calculated captures, which they read when they are written. One without rows
/// is left out.
Tables reports_of(const Captures& captures);

/// msprof's timeline. Throws InputError.
void write_timeline(const Captures& captures, Draft& file);

// The parts of `reports_of`. Each adds the tables that have rows.
void add_operator_reports(const Device& device, Tables& tables);
void add_task_reports(const Device& device, Tables& tables);
void add_unit_reports(const Device& device, Tables& tables);
void add_host_reports(const RawCapture& capture, Tables& tables);

/// What task_time and the timeline call the task's kind.
std::string type_of(const Device& device, const DeviceTask& task);

/// Whether it falls in the iteration of a model, if one was asked for.
bool is_in_selection(const RawCapture& capture, const Call& call);

/// A table whose rows are made at once, for the short ones.
void add_table(Tables& tables, std::string name, std::vector<std::string> titles,
               std::vector<std::vector<ExportCell>> rows);

}  // namespace opgauge::ascend
