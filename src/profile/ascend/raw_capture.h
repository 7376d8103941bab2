#pragma once

#include <deque>
#include <filesystem>
#include <optional>

#include "model/export_plan.h"
#include "profile/ascend/device.h"
#include "profile/ascend/selection.h"

namespace opgauge::ascend {

/// A `PROF_*` folder, or one device's folder in it. It is only read. Every method throws
/// InputError, without the folder's name.
class RawCapture {
 public:
  /// Decodes the host's records and the scheduler's.
  RawCapture(std::filesystem::path folder, const Selection& selection);
  RawCapture(const RawCapture&) = delete;
  RawCapture& operator=(const RawCapture&) = delete;

  void add_to(ExportPlan& plan) const;
  void calculate();

  std::filesystem::path path;
  Host host;
  std::deque<Device> devices;
  Caveats caveats;

  /// For one run of a model: from the end of the run before it, when the host begins to prepare it.
  std::optional<std::pair<Moment, Moment>> host_window;

 private:
  void open_folders();
  void select(const Selection& selection);
};

/// Whether it is of a known chip and says when its tasks ran.
bool has_readable_tasks(const std::filesystem::path& capture);

}  // namespace opgauge::ascend
