#pragma once

#include "model/compare_result.h"
#include "model/diff.h"
#include "model/history.h"
#include "model/tensile.h"
#include "model/tune_result.h"
#include "report/page/page.h"

namespace opgauge {

void add_projection(const std::optional<Projection>& projection, Page& page);

Page page_of(const CompareResult& result);
Page page_of(const Analysis& analysis);
Page page_of(const Diff& diff);
Page page_of(const TuneResult& result);
Page page_of(const TensileResult& result);
Page page_of(const History& history);

void add_caveats(const std::vector<Caveat>& caveats, bool with_files, Page& page);

template <typename Result>
std::string render_html(const Result& result, bool /*colour*/) {
  return page_of(result).html();
}

}  // namespace opgauge
