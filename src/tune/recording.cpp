#include "tune/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/byte_stream.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

namespace opgauge::tune {
namespace {

constexpr size_t kMostBytes = size_t{1} << 30;

/// Sorts the values, so that the order of a file's rows tells a strategy nothing. Returns where
/// each has gone.
Point sort_values(std::vector<std::string>& values) {
  std::vector<std::string> sorted = values;
  const auto key = [](const std::string& value) {
    return std::pair(number_of(value).value_or(HUGE_VAL), std::string_view(value));
  };
  std::ranges::sort(sorted, {}, key);
  Point places;
  for (const std::string& value : values) {
    places += static_cast<char16_t>(std::ranges::lower_bound(sorted, key(value), {}, key) -
                                    sorted.begin());
  }
  values = std::move(sorted);
  return places;
}

void require_within_limit(size_t length) {
  if (length > kMostBytes) throw InputError("it is longer than 1 GiB");
}

/// It keeps nothing, so that a small file that unpacks without end takes no memory.
void require_within_limit(ByteStream stream) {
  do {
    stream.consume(stream.window().size());
    require_within_limit(stream.offset());
  } while (stream.extend());
}

std::string text_in(const std::filesystem::path& path) {
  constexpr size_t kSmall = 16 << 20;
  ByteStream stream(path);
  stream.fill(kSmall);
  if (!stream.is_exhausted() && stream.file_size() > 0) require_within_limit(ByteStream(path));
  stream.fill(kMostBytes + 1);
  require_within_limit(stream.window().size());
  if (!stream.damage().empty()) throw InputError(stream.damage());
  std::string text(stream.window());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace

Recording::Builder::Builder(const std::vector<std::string>& names) : positions_(names.size()) {
  for (const std::string& name : names) parameters_.push_back({name});
}

void Recording::Builder::add(std::span<const std::string> values, Outcome outcome) {
  Point point(parameters_.size(), 0);
  for (size_t i = 0; i < point.size(); ++i) {
    auto known = positions_[i].find(values[i]);
    if (known == positions_[i].end()) {
      std::vector<std::string>& all = parameters_[i].values;
      const std::string value = canonical_value(values[i]);
      const auto [same, is_new] = positions_[i].try_emplace(value, all.size());
      if (is_new) all.push_back(value);
      if (all.size() > kMostChoices) {
        throw InputError(
            fmt::format("{} has more than {} values", parameters_[i].name, kMostChoices));
      }
      known = positions_[i].try_emplace(values[i], same->second).first;
    }
    point[i] = known->second;
  }
  rows_.emplace_back(std::move(point), outcome);
}

Recording Recording::Builder::finish() && {
  if (rows_.empty()) throw InputError("it holds no configurations");
  std::vector<Group> groups;
  std::vector<Point> places;
  for (Parameter& parameter : parameters_) {
    places.push_back(sort_values(parameter.values));
    groups.push_back(Group::of(parameter.name, parameter.values));
  }
  for (auto& [point, outcome] : rows_) {
    for (size_t i = 0; i < point.size(); ++i) point[i] = places[i][point[i]];
  }
  std::ranges::sort(rows_, {}, [](const auto& row) {
    return std::tie(row.first, row.second.time_ms, row.second.status);
  });
  Recording recording((Axes(groups)));
  for (size_t first = 0, end = 0; first < rows_.size(); first = end) {
    double sum = 0;
    double timed = 0;
    for (; end < rows_.size() && rows_[end].first == rows_[first].first; ++end) {
      sum += rows_[end].second.time_ms;
      timed += rows_[end].second.status == Status::kOk ? 1 : 0;
    }
    recording.outcomes_.push_back(timed > 0 ? Outcome{.time_ms = sum / timed}
                                            : rows_[first].second);
    recording.points_.push_back(std::move(rows_[first].first));
  }
  if (const auto repeats = std::ssize(rows_) - std::ssize(recording.points_); repeats > 0) {
    recording.warnings.push_back(fmt::format("{} of a configuration: each has its mean time",
                                             count_text(repeats, "repeat")));
  }
  return recording;
}

const Recording::Outcome& Recording::outcome_of(const Point& point) const {
  return outcomes_.at(std::ranges::lower_bound(points_, point) - points_.begin());
}

void Recording::restrict_to(const Space& space) {
  std::vector<Point> points;
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < points_.size(); ++i) {
    if (!space.find(axes_.settings_of(points_[i]))) continue;
    points.push_back(points_[i]);
    outcomes.push_back(outcomes_[i]);
  }
  if (points.empty()) throw InputError("none of the recorded configurations is in that space");
  points_ = std::move(points);
  outcomes_ = std::move(outcomes);
}

std::vector<Recording> read_recordings(const std::filesystem::path& path) {
  try {
    const std::string text = text_in(path);
    std::vector<Recording> recordings;
    if (trim(text).starts_with('{')) {
      recordings = read_json_recordings(text);
    } else {
      recordings.push_back(read_csv_recording(text));
    }
    for (Recording& recording : recordings) {
      for (std::string& warning : recording.warnings) warning.insert(0, path.string() + ": ");
    }
    return recordings;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

Recording::Outcome outcome_from(double time_ms) {
  constexpr double kMarksAFailure = 1e20;  // As older versions of Kernel Tuner write one.
  if (time_ms >= kMarksAFailure) return {Status::kFailed};
  if (time_ms <= 0) {
    throw InputError(fmt::format("a time must be above 0, not {}; a failure has none", time_ms));
  }
  return {.time_ms = time_ms};
}

Recording::Outcome outcome_from(std::string_view word) {
  const std::string lower = lowercase(word);
  if (lower == "timeout") return {Status::kTimeout};
  if (lower == "correctness" || lower == "wrong") return {Status::kWrong};
  if (lower == "crashed") return {Status::kCrashed};
  if (lower == "constraints" || lower == "invalidconfig" || lower == "unsupported") {
    return {Status::kUnsupported};
  }
  return {Status::kFailed, lower.starts_with("compil")};
}

std::optional<double> milliseconds_in(std::string_view unit) {
  const std::string name = lowercase(unit);
  const auto is = [&](std::string_view symbol, std::string_view word) {
    return name == symbol || name == std::string(symbol) + "ec" || name == word ||
           name == std::string(word) + "s";
  };
  if (is("s", "second")) return 1e3;
  if (is("ms", "millisecond") || is("ms", "milisecond")) return 1;
  if (is("us", "microsecond") || name == "µs" || name == "μs") return 1e-3;
  if (is("ns", "nanosecond")) return 1e-6;
  return std::nullopt;
}

}  // namespace opgauge::tune
