#pragma once

#include <string>

#include "device/gpu/facts.h"
#include "worker/plugin.h"

namespace opgauge {

/// In place of a plugin's path, this starts a GpuSurvey.
inline constexpr const char* kGpuSurvey = "--gpu-survey";

/// Has no plugin. To a Query that holds a device's name, it answers with that GPU's facts, so that
/// the coordinator need not load a driver.
class GpuSurvey : public PluginGuest {
 public:
  GpuSurvey() : PluginGuest(Plugin{}) {}

  void load() override {}
  Reply answer(const Query& query) override;
};

gpu::Facts decode_facts(const std::string& json);

}  // namespace opgauge
