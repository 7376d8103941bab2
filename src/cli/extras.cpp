#include "cli/extras.h"

#include <fmt/core.h>

#include "app/python_reports.h"
#include "base/interrupt.h"
#include "cli/terminal.h"

namespace opgauge::cli {
namespace {

using enum Option::Kind;
using Text = const std::string&;

bool is_file(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

}  // namespace

void run_both(const std::function<void()>& first, const std::function<void()>& second) {
  try {
    first();
  } catch (const InputError&) {
    second();
    throw;
  }
  second();
}

void check_offered(const Config& config, std::string_view format) {
  if (config.report.offers(format)) return;
  log_line(LogLevel::kWarning,
           fmt::format("{} is not among the report.formats of {}, which are {}", format,
                       config.file, join_with_and(config.report.formats)));
}

void Extras::add_options(std::vector<Option>& options) {
  options.push_back({kOnce, "--template", "FILE", "Write the report with this Jinja2 template",
                     [this](Text file) {
                       if (!is_file(file)) throw InputError(fmt::format("'{}' is no file", file));
                       template_ = file;
                     }});
  options.push_back({kOnce, "--charts", "FOLDER", "Also draw the charts as files, with matplotlib",
                     [this](Text folder) {
                       config_.visualization.enabled = true;
                       config_.visualization.output_dir = folder;
                     }});
  if (own_config_) return;
  options.push_back({kFlag, "--no-template", "", "Ignore the configured templates",
                     [this](Text) { config_.report.templates.clear(); }});
  options.push_back({kFlag, "--no-charts", "", "Draw none, whatever the configuration says",
                     [this](Text) { config_.visualization.enabled = false; }});
}

std::string Extras::template_for(const std::string& format, bool is_comparison) const {
  if (!template_.empty()) return template_;
  const auto found = config_.report.templates.find(format);
  if (!is_comparison || found == config_.report.templates.end()) return "";
  const std::string beside = std::filesystem::path(config_.file).parent_path() / found->second;
  return is_file(found->second) ? found->second : is_file(beside) ? beside : "";
}

std::optional<std::string> Extras::fill(const std::string& file, const std::string& format,
                                        const std::string& document, const Page& page,
                                        std::string& fault) const {
  try {
    return render_template({file, format, document, page.answer()}, config_.request.python);
  } catch (const NoRenderer& error) {
    log_line(LogLevel::kWarning, fmt::format("{} is not used: {}", file, error.what()));
  } catch (const InputError& error) {
    fault = fmt::format("{}; the built-in report was written instead", error.what());
  } catch (const Interrupted&) {
    log_line(LogLevel::kWarning, file + " is not used: interrupted");
  }
  return std::nullopt;
}

void Extras::draw(const Page& page) const {
  try {
    const auto files = draw_charts(page, config_.visualization, config_.request.python);
    if (config_.log_level <= LogLevel::kInfo && !files.empty())
      log_line(LogLevel::kInfo, "drew " + join_with_and(files));
    if (files.empty()) log_line(LogLevel::kWarning, "this result has no such charts");
  } catch (const NoRenderer& error) {
    log_line(LogLevel::kWarning, fmt::format("no charts: {}", error.what()));
  } catch (const Interrupted&) {
    log_line(LogLevel::kWarning, "no charts: interrupted");
  }
}

}  // namespace opgauge::cli
