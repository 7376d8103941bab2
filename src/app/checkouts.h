#pragma once

#include "measure/worker.h"
#include "model/compare_request.h"

// Implementations from earlier commits.

namespace opgauge {

/// Checks out the tree of each "git:REF:PATH[:FUNCTION]", and points the implementation at it. One
/// that stands alone is joined by the same path in the working tree. Throws InputError.
CompareRequest with_checkouts(CompareRequest request);

/// The compiler's flags, with each path into the working tree turned to the implementation's own.
std::vector<std::string> flags_for(const ImplementationRequest& wanted,
                                   std::vector<std::string> flags);

/// The sink, but it throws a Fault for a file of the working tree that differs in the commit.
FileSink guarded(const ImplementationRequest& wanted, FileSink on_files);

}  // namespace opgauge
