#pragma once

#include <span>

#include "measure/exam.h"
#include "tune/space.h"

namespace opgauge {

/// What the native kernel can be tuned over, for the largest of the cases. `fixed` parameters have
/// that one value. Throws InputError.
tune::Space native_space(std::span<const Exam> exams, int threads, const Settings& fixed);

/// Every parameter as the native kernel would run with these. Throws InputError if it cannot.
Settings native_plan(const Exam& exam, int threads, const Settings& parameters);

}  // namespace opgauge
