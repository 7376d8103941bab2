#include "cli/profile_options.h"

#include "base/text.h"

namespace opgauge::cli {

using enum Option::Kind;

void add_profiler_options(ProfilerOptions& profiler, std::vector<Option>& options) {
  options.insert(
      options.end(),
      {{kOnce, "--profiler", "NAME",
        "msprof, rocprofv3, nsys, ncu or torch (default: the first that is here)",
        [&](const std::string& name) {
          profiler.kind = enum_named<ProfilerKind>("profiler", name, kProfilerNames);
        }},
       {kRepeated, "--profiler-arg", "WORD",
        "An argument for it, as in --profiler-arg=--task-time=l1",
        [&](const std::string& word) { profiler.arguments.push_back(word); }},
       {kOnce, "--output-dir", "FOLDER", "Where profiles go (default: ./profiling_results)",
        [&](const std::string& folder) { profiler.output_dir = folder; }}});
}

void add_analysis_options(AnalyzeRequest& request, bool& in_full, std::vector<Option>& options) {
  options.insert(
      options.end(),
      {rules_option(request.rule_files),
       {kOnce, "--chip", "NAME", "The roofline's chip, or its peaks: float16=280,gbs=1600",
        [&](const std::string& chip) { request.chip = chip; }},
       {kFlag, "--full", "", "Show every finding, step, device and shape",
        [&](const std::string&) { in_full = true; }},
       {kFlag, "--timeline", "", "Keep the timeline in the JSON, for a page to be made later",
        [&](const std::string&) { request.with_tracks = true; }}});
}

Option rules_option(std::vector<std::string>& files) {
  return {kRepeated, "--rules", "FILE", "Add or override conditions and rules",
          [&files](const std::string& file) { files.push_back(file); }};
}

}  // namespace opgauge::cli
