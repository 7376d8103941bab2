#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "report/formats.h"

namespace opgauge::cli {

/// Standard output, or the file of --output.
class Destination {
 public:
  /// Throws InputError at once for a file that cannot be written, before any work is lost on it.
  void choose_file(const std::string& path);

  bool takes_colour() const;
  bool can_be_rewritten() const;
  bool is_standard_output() const { return !file_; }

  /// If the file cannot be written after all, the report goes to standard output before the error.
  void write_final(const std::string& report) const;

  /// For a report that a later one will replace. A failure waits for that one.
  void write_draft(const std::string& report) const;

 private:
  std::optional<std::string> file_;
};

/// The --format and --output options that every command has.
template <typename Result>
class Output {
 public:
  explicit Output(const std::vector<Format<Result>>& formats)
      : formats_(formats), format_(formats.front()) {}

  void add_options(std::vector<Option>& options) {
    options.push_back({Option::Kind::kOnce, "--format", "NAME",
                       join(names_of(formats_), ", ") + " (default: text)",
                       [this](const std::string& name) { choose_format(name); }});
    options.push_back({Option::Kind::kOnce, "--output", "FILE", "Write the report to this file",
                       [this](const std::string& path) { choose_file(path); }});
  }

  void choose_file(const std::string& path) { destination_.choose_file(path); }
  const std::vector<Format<Result>>& formats() const { return formats_; }
  std::string_view format_name() const { return format_.name; }
  const Destination& destination() const { return destination_; }

  /// Another output, for "FORMAT=FILE".
  Output exporting(const std::string& text) const {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError("expected FORMAT=FILE, not '" + text + "'");
    Output other(formats_);
    other.choose_format(text.substr(0, equals));
    other.choose_file(text.substr(equals + 1));
    return other;
  }

  void write(const Result& result) const {
    destination_.write_final(format_.render(result, destination_.takes_colour()));
    if (format_.left_out != nullptr) std::fputs(format_.left_out(result).c_str(), stderr);
  }

  /// Keeps the file current during a long run, so that even `kill -9` loses one case at most.
  void save_progress(const Result& result) const {
    if (destination_.can_be_rewritten()) destination_.write_draft(format_.render(result, false));
  }

  void choose_format(const std::string& name) { format_ = format_called(formats_, name); }

 private:
  const std::vector<Format<Result>>& formats_;
  Format<Result> format_;
  Destination destination_;
};

}  // namespace opgauge::cli
