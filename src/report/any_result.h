#pragma once

#include "model/saved/saved_result.h"
#include "report/formats.h"
#include "report/tensile.h"
#include "report/tune.h"

// For results whose kind is known only at run time.

namespace opgauge {

inline const auto& formats_for(const CompareResult& /*result*/) { return compare_formats(); }
inline const auto& formats_for(const Analysis& /*result*/) { return analysis_formats(); }
inline const auto& formats_for(const Diff& /*result*/) { return diff_formats(); }
inline const auto& formats_for(const TuneResult& /*result*/) { return tune_formats(); }
inline const auto& formats_for(const TensileResult& /*result*/) { return tensile_formats(); }

/// Throws InputError if its kind has no such format.
inline std::string render(const SavedResult& saved, const std::string& format) {
  return std::visit(
      [&](const auto& result) {
        return format_called(formats_for(result), format).render(result, false);
      },
      saved);
}

}  // namespace opgauge
