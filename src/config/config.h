#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "model/compare_request.h"

namespace opgauge {

/// The file that is read from the working directory when no other is named.
inline constexpr const char* kConfigName = "opgauge.yaml";

/// What a configuration file says; docs/config.md has every key.
struct Config {
  std::string file;  ///< Empty if none was read.
  CompareRequest request;
  LogLevel log_level = LogLevel::kWarning;
  std::optional<bool> cache_enabled;  ///< If the file does not say, its other cache keys do.

  /// What `compare` runs when it is given no operator.
  struct Testing {
    std::vector<std::string> operators;
    std::vector<std::string> shapes;
    std::vector<std::string> dtypes;
  } testing;

  struct Ci {
    bool enabled = false;
    std::string output_file;
    std::optional<Seconds> threshold;
  } ci;

  struct Report {
    std::optional<std::string> default_format;
    std::vector<std::string> formats;  ///< Those on offer; empty for all.
    Settings templates;                ///< Files, by format.

    bool offers(std::string_view format) const;
  } report;

  struct Visualization {
    bool enabled = false;
    std::vector<std::string> charts{"bar", "line", "scatter"};
    std::string output_dir = "charts";
    std::string style = "default";
    std::string output_format = "png";
    double width = 12;
    double height = 8;
  } visualization;

  struct Jupyter {
    bool enabled = true;
    bool widgets = true;
  } jupyter;

  struct Api {
    bool enabled = false;
    std::string host = "localhost";
    int64_t port = 8080;
  } api;

  /// Gives the request the `testing` section's cases, unless it names its own.
  void fall_back_on_testing();
};

/// Throws InputError, which names the file, the line and the key.
Config load_config(const std::filesystem::path& file);

/// A file to start from, with a comment on each key.
std::string commented_config();

// Values that options take too. Each throws InputError.

/// "high", "medium", "low", or a width such as "3%".
double read_precision(const std::string& text);
Gauge read_gauge(const std::string& name);

}  // namespace opgauge
