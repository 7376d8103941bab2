#include "cli/saved_output.h"

#include "report/any_result.h"

namespace opgauge::cli {

void SavedOutput::add_options(std::vector<Option>& options) {
  options.push_back({Option::Kind::kOnce, "--format", "NAME",
                     "Any that the result's command has (default: text)",
                     [this](const std::string& name) { format_ = name; }});
  options.push_back({Option::Kind::kOnce, "--output", "FILE", "Write the report to this file",
                     [this](const std::string& file) { file_ = file; }});
  extras_.add_options(options);
}

void SavedOutput::write(const SavedResult& saved) const {
  const auto* tuning = std::get_if<TuneResult>(&saved);
  std::visit(
      [&]<typename Result>(const Result& result) {
        Output<Result> output(formats_for(result));
        output.choose_format(format_);
        output.choose_file(file_);
        if (tuning != nullptr && holds_one_run(output.format_name()) && tuning->runs.size() > 1)
          throw InputError("the format " + format_ +
                           " holds one search, and this result has several");
        extras_.deliver(output, result);
      },
      saved);
}

}  // namespace opgauge::cli
