#pragma once

#include <memory>

#include "cli/output.h"
#include "config/config.h"
#include "report/page/pages.h"

namespace opgauge::cli {

/// Bad input to the first does not stop the second, and is thrown after it.
void run_both(const std::function<void()>& first, const std::function<void()>& second);

/// Warns if the configuration offers other formats only.
void check_offered(const Config& config, std::string_view format);

/// Templates and chart files, which only Python can add to a report.
class Extras {
 public:
  /// For a command that reads no configuration.
  Extras() : own_config_(std::make_unique<Config>()), config_(*own_config_) {}
  explicit Extras(Config& config) : config_(config) {}

  void add_options(std::vector<Option>& options);

  /// The report is delivered whatever becomes of the extras. Then it throws InputError if a
  /// template or a chart's setting was at fault.
  template <typename Result>
  void deliver(const Output<Result>& output, const Result& result) const {
    const auto page = [&] { return page_of(result); };
    const auto json = [&] { return format_called(output.formats(), "json").render(result, false); };
    std::string fault;
    const std::string format(output.format_name());
    const std::string file = template_for(format, std::is_same_v<Result, CompareResult>);
    const auto text = file.empty() ? std::nullopt : fill(file, format, json(), page(), fault);
    if (text) {
      output.destination().write_final(*text);
    } else {
      output.write(result);
    }
    if (wants_charts()) draw(page());
    if (!fault.empty()) throw InputError(fault);
  }

  bool wants_charts() const { return config_.visualization.enabled; }
  void draw(const Page& page) const;

 private:
  std::string template_for(const std::string& format, bool is_comparison) const;
  std::optional<std::string> fill(const std::string& file, const std::string& format,
                                  const std::string& document, const Page& page,
                                  std::string& fault) const;

  std::unique_ptr<Config> own_config_;
  Config& config_;
  std::string template_;
};

}  // namespace opgauge::cli
