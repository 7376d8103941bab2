#include "app/survey.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>

#include "base/files.h"
#include "base/text.h"
#include "device/isa.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

struct VersionFile {
  std::string path;
  std::string marker;  ///< The version is the first run of digits and dots after this.
};

std::optional<std::string> version_after(const std::string& text, const std::string& marker) {
  const size_t found = text.find(marker);
  if (found == std::string::npos) return std::nullopt;
  const size_t start = text.find_first_of("0123456789", found + marker.size());
  if (start == std::string::npos) return std::nullopt;
  return text.substr(start, text.find_first_of(" \t\r\n\":]", start) - start);
}

std::optional<std::string> toolkit_version(const std::vector<std::string>& variables,
                                           const std::vector<fs::path>& usual_places,
                                           const std::vector<VersionFile>& files) {
  std::vector<fs::path> places;
  for (const std::string& variable : variables) {
    if (const auto place = environment_variable(variable)) places.emplace_back(*place);
  }
  places.insert(places.end(), usual_places.begin(), usual_places.end());
  for (const fs::path& place : places) {
    for (const VersionFile& file : files) {
      auto version = version_after(read_file(place / file.path).value_or(""), file.marker);
      if (version) return version;
    }
  }
  return std::nullopt;
}

/// cuda.h writes 12.4 as 12040.
std::string dotted_cuda_version(const std::string& version) {
  const auto number = parse_integer(version);
  return number ? fmt::format("{}.{}", *number / 1000, *number % 1000 / 10) : version;
}

}  // namespace

void survey_toolkits(Environment& environment, const fs::path& root) {
  environment.rocm =
      toolkit_version({"ROCM_PATH", "ROCM_HOME"}, {root / "opt/rocm"}, {{".info/version", ""}});
  environment.cuda = toolkit_version({"CUDA_HOME", "CUDA_PATH"}, {root / "usr/local/cuda"},
                                     {{"version.json", "\"cuda\""},
                                      {"include/cuda.h", "#define CUDA_VERSION"},
                                      {"version.txt", "Version"}});
  if (environment.cuda) environment.cuda = dotted_cuda_version(*environment.cuda);
  environment.cann = toolkit_version(
      {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"},
      {root / "usr/local/Ascend/cann", root / "usr/local/Ascend/ascend-toolkit/latest"},
      {{"x86_64-linux/ascend_toolkit_install.info", "\nversion="},
       {"aarch64-linux/ascend_toolkit_install.info", "\nversion="},
       {"toolkit/version.info", "Version="},
       {"compiler/version.info", "Version="}});
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string date_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

Environment survey_machine(const Topology& topology, int threads) {
  utsname system{};
  uname(&system);
  Environment environment{
      .version = OPGAUGE_VERSION,
      .date = date_now(),
      .system = fmt::format("{} {} {}", system.sysname, system.release, system.machine),
      .cpu = topology.model,
      .isa = std::string(name_of(selected_isa())),
      .cores = topology.cores,
      .threads = threads,
      .cpus = topology.cpus_for(threads),
      .compiler = OPGAUGE_COMPILER,
  };
  survey_toolkits(environment);
  return environment;
}

}  // namespace opgauge
