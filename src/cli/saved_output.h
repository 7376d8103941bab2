#pragma once

#include "cli/extras.h"
#include "model/saved/saved_result.h"

namespace opgauge::cli {

/// The report of a result whose kind, and so whose formats, show only when it is read.
class SavedOutput {
 public:
  explicit SavedOutput(Config& config) : extras_(config) {}

  void add_options(std::vector<Option>& options);
  void write(const SavedResult& saved) const;

 private:
  Extras extras_;
  std::string format_ = "text";
  std::string file_ = "-";
};

}  // namespace opgauge::cli
