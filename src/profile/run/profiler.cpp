#include "profile/run/profiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/draft.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "profile/run/msprof_arguments.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using enum ProfilerKind;

constexpr std::string_view kRefusedByMsprof = "\"'\\`%<>|&$;\n\r\t";
constexpr const char* kReport = "profile";

std::string time_text() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", localtime_r(&now, &parts))};
}

}  // namespace

Profiler::Profiler(ProfilerKind kind, std::string program, const ProfilerOptions& options,
                   const Log& log)
    : kind_(kind),
      program_(std::move(program)),
      arguments_(options.arguments),
      output_(
          fs::absolute(options.output_dir.empty() ? "." : options.output_dir).lexically_normal()),
      time_limit_(options.timeout.value_or(Seconds(1e9))) {
  if (kind == kTorch && !arguments_.empty())
    throw InputError("torch's profiler takes no --profiler-arg");
  if (kind == kMsprof) {
    arguments_.insert(arguments_.begin(), options.msprof_arguments.begin(),
                      options.msprof_arguments.end());
    arguments_ = msprof_arguments(arguments_, log);
  }
  // The others expand what follows a percent sign.
  const size_t refused = output_.native().find_first_of(kind == kMsprof  ? kRefusedByMsprof
                                                        : kind == kTorch ? ""
                                                                         : "%");
  if (refused != std::string::npos) {
    throw InputError(
        fmt::format("{} cannot write to '{}', which holds a {}; choose another --output-dir",
                    name(), output_.string(), output_.native()[refused]));
  }
}

fs::path Profiler::make_folder() const {
  std::error_code error;
  fs::create_directories(output_, error);
  const std::string stem = fmt::format("{}-{}", name(), time_text());
  for (int count = 1; !error; ++count) {
    fs::path folder = output_ / (count == 1 ? stem : fmt::format("{}-{}", stem, count));
    if (!fs::create_directory(folder, error)) continue;
    // msprof refuses a folder that others may write to.
    fs::permissions(folder, fs::perms::group_write | fs::perms::others_write,
                    fs::perm_options::remove, error);
    return folder;
  }
  refuse_write(output_, error.value());
}

/// msprof joins the words, and splits them again at spaces.
bool Profiler::keeps_words(const Words& command) const {
  return kind_ != kMsprof || std::ranges::none_of(command, [](const std::string& word) {
           return word.empty() || word.find(' ') != std::string::npos ||
                  word.find_first_of(kRefusedByMsprof) != std::string::npos;
         });
}

void Profiler::add_unless_given(Words& words, const Words& spellings,
                                const std::string& value) const {
  const auto is_it = [&](const std::string& word) {
    return std::ranges::count(spellings, word.substr(0, word.find('='))) > 0;
  };
  if (std::ranges::none_of(arguments_, is_it)) words.insert(words.end(), {spellings[0], value});
}

Words Profiler::around(const Words& command, const fs::path& folder) const {
  if (kind_ == kTorch) return command;
  Words words{program_};
  if (kind_ == kMsprof) {
    words.push_back("--output=" + folder.string());
  } else if (kind_ == kRocprof) {
    words.insert(words.end(), {"--kernel-trace", "--stats", "-d", folder});
    add_unless_given(words, {"--output-format", "-f"}, "csv");
    add_unless_given(words, {"-o", "--output-file"}, kReport);
  } else if (kind_ == kNsys) {
    words.insert(words.end(), {"profile", "-f", "true", "-o", folder / kReport});
    add_unless_given(words, {"-t", "--trace"}, "cuda,nvtx");
  } else {
    words.insert(words.end(), {"-f", "-o", folder / kReport});
    add_unless_given(words, {"--set", "--section", "--metrics"}, "basic");
    add_unless_given(words, {"--clock-control"}, "none");  // By default it would lock the clocks.
  }
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  if (kind_ == kRocprof) words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

void Profiler::export_report(const fs::path& folder) const {
  if (kind_ != kNsys && kind_ != kNcu) return;
  const std::string base = folder / kReport;
  const std::string report = base + (kind_ == kNsys ? ".nsys-rep" : ".ncu-rep");
  if (std::error_code error; !fs::exists(report, error)) return;
  // For its statistics nsys first writes the database, which says more.
  const Words words = kind_ == kNsys ? Words{program_,   "stats", "--report", "cuda_gpu_kern_sum",
                                             "--format", "csv",   "--output", base,
                                             report}
                                     : Words{program_, "-i", report, "--csv", "--page", "raw"};
  const CommandResult result = run_command({words}, time_limit_);
  if (!result.succeeded) {
    constexpr size_t kShown = 2000;
    throw std::runtime_error(fmt::format("{} could not export '{}': {}", name(), report,
                                         trim(result.output).substr(0, kShown)));
  }
  if (kind_ == kNcu) write_file(base + ".csv", result.output);
}

}  // namespace opgauge
