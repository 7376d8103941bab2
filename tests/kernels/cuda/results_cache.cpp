#include "results_cache.h"

#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"

namespace opgauge::cuda {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const std::string home = environment_variable("HOME").value_or(fs::temp_directory_path());
  fs::path folder = environment_variable("XDG_CACHE_HOME").value_or(home + "/.cache");
  folder /= "opgauge-cuda-tests";
  fs::create_directories(folder);
  return folder;
}

}  // namespace

fs::path cached(const std::string& key, const std::function<std::string()>& make) {
  fs::path file = cache_folder() / digest_of(key);
  if (!fs::exists(file)) write_file(file, make());
  return file;
}

std::string output_of(const std::vector<std::string>& command) {
  constexpr size_t kMostOutput = 64 << 20;
  ChildProcess child({command}, kMostOutput);
  if (!child.wait_for_exit(monotonic_time() + Seconds(300)) || !child.succeeded()) {
    throw std::runtime_error(command.front() + " failed: " + child.output());
  }
  return child.output();
}

TemporaryFile::TemporaryFile(std::string_view content) {
  std::string name = fs::temp_directory_path() / "opgauge-XXXXXX";
  const int file = mkstemp(name.data());
  if (file < 0 || !write_all(file, content) || close(file) != 0) throw_errno("writing " + name);
  path_ = name;
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

}  // namespace opgauge::cuda
