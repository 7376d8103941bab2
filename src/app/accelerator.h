#pragma once

#include "app/python.h"
#include "base/log.h"
#include "measure/metering.h"
#include "model/environment.h"

namespace opgauge {

/// "cpu", "cuda", "hip", "npu" or "cuda:1", in one spelling. Throws InputError.
std::string parse_device(const std::string& text);

/// torch calls a HIP device "cuda" too.
std::string torch_name_of(const DeviceOptions& device);

/// Makes sure that the request's device is there and can be synchronised, and notes its name.
/// Returns its meters. Throws InputError.
Metering open_device(const CompareRequest& request, Python& python, const FileSink& on_files,
                     const Log& log, Environment& environment);

}  // namespace opgauge
