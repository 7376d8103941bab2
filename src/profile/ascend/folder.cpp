#include "profile/ascend/folder.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "profile/ascend/chips.h"

namespace opgauge::ascend {
namespace {

namespace fs = std::filesystem;
using enum Caveat::Severity;

/// It keeps the places of all records within 31 bits.
constexpr uint64_t kLargestData = uint64_t{32} << 30;

std::string suffix_of(int32_t device) { return device == kNone ? "" : fmt::format(".{}", device); }

/// A JSON object or `key: value` lines, as texts. Of a list only the first object is kept, under
/// "CPU.Frequency".
class SideFile {
 public:
  explicit SideFile(fs::path path) : path_(std::move(path)) {
    constexpr uintmax_t kLargest = 16 << 20;
    std::error_code error;
    const uintmax_t size = fs::file_size(path_, error);
    const std::string content = size <= kLargest ? read_file(path_).value_or("") : "";
    const std::string_view text =
        trim(std::string_view(content).substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    if (error || text.empty()) {
      fault_ = error ? "is missing" : size > kLargest ? "is over 16 MiB" : "is empty";
    } else if (path_.filename().string().find(".log") != std::string::npos) {
      read_lines(text);
    } else {
      read_json(text);
    }
  }

  const std::map<std::string, std::string>& values() const { return values_; }

  std::string text(const std::string& key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? found->second : "";
  }

  /// 0 unless it is above 0.
  double number(const std::string& key) const {
    return std::max(0.0, parse_number(text(key)).value_or(0));
  }

  uint64_t whole(const std::string& key) const {
    const std::string digits = text(key);
    uint64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

  bool has(const std::string& key) const { return parse_number(text(key)).has_value(); }

  /// "start_info.0 is missing".
  std::string lack(std::string_view key) const {
    return fmt::format("{} {}", path_.filename().string(),
                       fault_.empty() ? fmt::format("gives no {}", key) : fault_);
  }

 private:
  void read_lines(std::string_view text) {
    for (const std::string& line : lines_of(text)) {
      const std::vector<std::string> parts = split(line, ':');
      if (parts.size() == 2) values_[parts[0]] = parts[1];
    }
  }

  void read_json(std::string_view text) {
    simdjson::dom::parser parser;
    simdjson::dom::object object;
    if (parser.parse(valid_utf8(text)).get(object) != simdjson::SUCCESS) {
      fault_ = "is no JSON object";
      return;
    }
    for (const auto [key, value] : object) {
      add(std::string(key), value);
      simdjson::dom::object first;
      if (value.at(0).get(first) != simdjson::SUCCESS) continue;
      for (const auto [inner, part] : first) add(fmt::format("{}.{}", key, inner), part);
    }
  }

  void add(const std::string& key, simdjson::dom::element value) {
    if (value.is_string()) values_[key] = trim(value.get_string().value_unsafe());
    if (value.is_number()) values_[key] = simdjson::minify(value);
  }

  fs::path path_;
  std::string fault_;
  std::map<std::string, std::string> values_;
};

Nanos unix_time(const SideFile& file, const std::string& key) {
  constexpr uint64_t kYear2096 = 4'000'000'000'000'000;
  return 1000 * static_cast<Nanos>(std::min(file.whole(key), kYear2096));
}

void read_chip(const SideFile& info, Folder& folder) {
  const std::string model = info.text("platform_version");
  if (model.empty()) throw InputError(info.lack("platform_version") + ", so the chip is unknown");
  const int64_t chip = parse_integer(model).value_or(-1);
  if (!kAllChips.has(chip)) {
    throw InputError(
        fmt::format("info.json{} names chip model {}, which is unknown; the known models are {}",
                    suffix_of(folder.device), model.substr(0, 40), kAllChips.text()));
  }
  constexpr uint64_t kFirstDriverWithFlips = 467'473;
  folder.chip = static_cast<int>(chip);
  folder.process = static_cast<int32_t>(info.whole("pid") & INT32_MAX);
  folder.has_batches =
      info.whole("drvVersion") >= kFirstDriverWithFlips && !Chips{0, 2, 11}.has(chip);
  folder.core_mhz = info.number("DeviceInfo.aic_frequency");
  folder.cube_cores = info.number("DeviceInfo.ai_core_num");
  folder.vector_cores = info.number("DeviceInfo.aiv_num");
}

/// Returns what is lacking, if anything is.
std::string read_clock(const SideFile& info, Folder& folder) {
  const std::string suffix = suffix_of(folder.device);
  const SideFile host(folder.path / ("host_start.log" + suffix));
  const SideFile start(folder.path / ("start_info" + suffix));
  Clock& clock = folder.clock;
  const double host_mhz = info.number("CPU.Frequency");
  clock.hertz = host_mhz > 0 ? host_mhz * 1e6 : 1e9;
  clock.counts_nanoseconds = host_mhz == 0;
  clock.anchor_count = host.whole("cntvct");
  const double lag = std::min(1e15, host.number("cntvct_diff") * 1e9 / clock.hertz);
  clock.anchor = static_cast<double>(host.whole("clock_monotonic_raw") + std::llrint(lag));
  if (start.has("collectionTimeBegin") && start.has("clockMonotonicRaw")) {
    clock.set_offset(start.number("collectionTimeBegin"), start.number("clockMonotonicRaw"));
  }
  std::string lack;
  if (folder.device != kNone) {
    const SideFile device(folder.path / ("dev_start.log" + suffix));
    clock.hertz = info.number("DeviceInfo.hwts_frequency") * 1e6;
    if (clock.hertz == 0)
      throw InputError(info.lack("hwts_frequency") + ", so no time can be read");
    clock.anchor_count = device.whole("cntvct");
    if (!device.has("cntvct")) lack = device.lack("cntvct");
  }
  if (!host.has("clock_monotonic_raw")) lack = host.lack("clock_monotonic_raw");
  if (clock.offset == 0) lack = start.lack("collectionTimeBegin");
  if (lack.empty()) folder.begin = unix_time(start, "collectionTimeBegin");
  return lack;
}

}  // namespace

std::string Folder::setting(std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    const auto found = settings.find(name);
    if (found != settings.end() && !found->second.empty()) return found->second;
  }
  return "";
}

bool Folder::is_level0() const {
  const std::string level = setting({"profLevel", "prof_level"});
  return level == "l0" || level == "level0";
}

std::optional<int32_t> part_of_capture(const fs::path& folder) {
  constexpr std::string_view kPrefix = "device_";
  const std::string name = folder.filename();
  const int64_t number =
      name.starts_with(kPrefix) ? parse_integer(name.substr(kPrefix.size())).value_or(-1) : -1;
  if (name != "host" && (number < 0 || number > 0xFFF)) return std::nullopt;
  const auto device = static_cast<int32_t>(number);
  std::error_code error;
  const bool has_side_files = fs::exists(folder / ("info.json" + suffix_of(device)), error) ||
                              fs::exists(folder / "sample.json", error);
  return has_side_files ? std::optional(device) : std::nullopt;
}

bool has_task_log(const Folder& folder) {
  return folder.data.has("stars_soc.data") || folder.data.has("hwts.data") ||
         folder.data.has("hwts.aiv_data") || (folder.chip <= 1 && folder.data.has("ts_track.data"));
}

Folder open_folder(const fs::path& path, int32_t device, Caveats& caveats) {
  const auto warn = [&](const char* kind, const std::string& lack, std::string_view result) {
    caveats.push_back({kWarning, kind,
                       fmt::format("{}/{}: {}", path.filename().string(), lack, result),
                       path.parent_path()});
  };
  Folder folder{.path = path, .device = device, .data = DataFiles(path / "data")};
  uint64_t size = 0;
  for (const std::string& name : folder.data.names()) size += folder.data.size(name);
  if (size > kLargestData)
    throw InputError(
        fmt::format("data holds {}; the limit is 32 GiB", format_bytes(static_cast<double>(size))));
  const SideFile info(path / ("info.json" + suffix_of(device)));
  read_chip(info, folder);
  if (const std::string lack = read_clock(info, folder); !lack.empty()) {
    warn("no-clock-anchor", lack, "durations hold, but start times are shifted");
  }
  const SideFile end(path / ("end_info" + suffix_of(device)));
  if (end.has("collectionTimeEnd")) {
    folder.end = unix_time(end, "collectionTimeEnd");
  } else {
    warn("no-end-marker", end.lack("collectionTimeEnd"),
         "the run did not end in order, and its last records may be lost");
  }
  const SideFile sample(path / "sample.json");
  folder.settings = sample.values();
  if (folder.settings.empty())
    warn("no-settings", sample.lack("setting"), "the counters cannot be named");
  return folder;
}

}  // namespace opgauge::ascend
