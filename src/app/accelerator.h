#pragma once

#include "app/python.h"
#include "measure/metering.h"
#include "model/environment.h"

namespace opgauge {

/// "cpu", "cuda", "npu" or "cuda:1", in one spelling. Throws InputError.
std::string parse_device(const std::string& text);

/// Makes sure that the request's device is there and can be synchronised, and notes its name.
/// Returns its meters. Throws InputError.
Metering open_device(const CompareRequest& request, Python& python, const FileSink& on_files,
                     Environment& environment);

}  // namespace opgauge
