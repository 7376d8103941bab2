#pragma once

#include <stdexcept>

#include "config/config.h"
#include "report/page/page.h"

// What Jinja2 and matplotlib make of a result. Each function throws InputError or NoRenderer.

namespace opgauge {

/// No interpreter has the library. No measurement need fail for that.
class NoRenderer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TemplateJob {
  std::string file;
  std::string format;  ///< Which decides how values are escaped.
  std::string document;
  std::string answer;
};

std::string render_template(const TemplateJob& job, const std::string& python);

/// Returns the files.
std::vector<std::string> draw_charts(const Page& page, const Config::Visualization& look,
                                     const std::string& python);

}  // namespace opgauge
