#pragma once

#include "app/cases.h"
#include "app/python.h"
#include "measure/exam.h"

namespace opgauge {

/// Works out a case's tensors and how it is judged. For the user's own operator or files, Python
/// runs the reference to find out; what the reader should know of that goes to `warnings`. Throws
/// InputError.
Exam make_exam(const Case& one, const CompareRequest& request, Python& python,
               const FileSink& on_files, std::vector<std::string>& warnings);

}  // namespace opgauge
