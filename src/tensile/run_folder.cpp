#include "tensile/run_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "base/draft.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/wording.h"
#include "tensile/embedded.h"

namespace opgauge::tensile {
namespace {

namespace fs = std::filesystem;

std::string run_script(const Settings& settings) {
  constexpr std::string_view kPlace = "SETTING";
  std::string script(kRunScript);
  return script.replace(script.find(kPlace), kPlace.size(), shell_word(settings.build_directory));
}

std::string run_all_script(const std::vector<std::string>& configs) {
  std::string script =
      "#!/bin/sh\n"
      "# Runs every tuning file that has not finished yet. See run.sh.\n"
      "exec sh \"$(dirname \"$0\")/run.sh\"";
  for (const std::string& name : configs) script += " \\\n  " + name;
  return script + "\n";
}

/// Those named as ours are, but that this run did not write.
int64_t count_earlier_files(const fs::path& folder, const std::vector<std::string>& written) {
  const auto stem_of = [](const std::string& name) { return name.substr(0, name.rfind('_')); };
  const std::set<std::string> names(written.begin(), written.end());
  std::set<std::string> stems;
  for (const std::string& name : written) stems.insert(stem_of(name));
  int64_t count = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".yaml") && stems.contains(stem_of(name)) && !names.contains(name)) ++count;
  }
  return count;
}

}  // namespace

RunFolder::RunFolder(const fs::path& path) : path_(path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) refuse_write(path, error.value());
  std::string pattern = path / ".opgauge-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) refuse_write(path, errno);
  drafts_ = pattern;
}

RunFolder::~RunFolder() {
  std::error_code error;
  fs::remove_all(drafts_, error);
}

void RunFolder::draft(const std::string& name, std::string_view content) const {
  const mode_t mode = name.ends_with(".sh") ? 0777 : 0666;
  const Descriptor file(open((drafts_ / name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, mode));
  if (!file.is_open() || !write_all(file.get(), content)) refuse_write(path_ / name, errno);
}

std::vector<std::string> RunFolder::commit(const std::vector<std::string>& configs, Shard shard,
                                           const Settings& settings,
                                           const std::vector<std::string>& inputs,
                                           Warnings& warnings) {
  if (const int64_t earlier = count_earlier_files(path_, configs); earlier > 0) {
    warnings.push_back(
        fmt::format("{} also holds {} of an earlier run, which run_all.sh leaves out",
                    path_.string(), count_text(earlier, "tuning file")));
  }
  draft("run.sh", run_script(settings));
  draft("run_all.sh", run_all_script(configs));
  std::vector<std::string> names;
  for (size_t i = 0; i < configs.size(); ++i) {
    if (shard.has(i)) names.push_back(configs[i]);
  }
  names.insert(names.end(), {"run.sh", "run_all.sh"});

  std::error_code error;
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    const std::string& path = paths.emplace_back(path_ / name);
    if (!fs::exists(path, error)) continue;
    if (fs::is_directory(path, error)) refuse_write(path, EISDIR);
    for (const std::string& input : inputs) {
      if (fs::equivalent(path, input, error)) {
        throw InputError(fmt::format("'{}' would be overwritten; choose another folder", input));
      }
    }
  }
  for (size_t i = 0; i < names.size(); ++i) {
    fs::rename(drafts_ / names[i], paths[i], error);
    if (error) refuse_write(paths[i], error.value());
  }
  return paths;
}

}  // namespace opgauge::tensile
