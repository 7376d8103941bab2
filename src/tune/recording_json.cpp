#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "tune/recording.h"

namespace opgauge::tune {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

struct Mended {
  std::string text;
  size_t last_record_end = 0;  ///< If it is a cache.
  int open_brackets = 0;
};

/// Of the string that the text starts with, or of all of it if that is never closed.
size_t string_length(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// Python writes NaN and Infinity, which JSON lacks.
Mended without_python_words(std::string_view text) {
  constexpr int kDeepest = 32;
  constexpr std::array<std::string_view, 3> kWords{"NaN", "Infinity", "-Infinity"};
  Mended mended;
  mended.text.reserve(text.size());
  for (std::string_view rest = text; !rest.empty();) {
    const char c = rest[0];
    const auto* word =
        std::ranges::find_if(kWords, [&](std::string_view one) { return rest.starts_with(one); });
    const size_t length = word != kWords.end() ? word->size() : c == '"' ? string_length(rest) : 1;
    mended.text += word != kWords.end() ? "null" : rest.substr(0, length);
    rest.remove_prefix(length);
    if ((c == '{' || c == '[') && ++mended.open_brackets > kDeepest) {
      throw InputError(
          fmt::format("byte {}: nested deeper than {}", text.size() - rest.size(), kDeepest));
    }
    if ((c == '}' || c == ']') && --mended.open_brackets == 2)
      mended.last_record_end = mended.text.size();
  }
  return mended;
}

/// A cache that was never closed lacks its last braces, and may end within a record.
Json parse(const std::string& text, bool& was_cut) {
  Mended mended = without_python_words(text);
  was_cut = mended.open_brackets > 0 && mended.last_record_end > 0 &&
            mended.text.find("\"cache\"") < mended.last_record_end;
  if (was_cut) mended.text.replace(mended.last_record_end, std::string::npos, "}}");
  try {
    return Json::parse(mended.text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(std::string(message.substr(message.find(' ') + 1, 200)));
  }
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

const Json& field(const Json& object, const std::string& key) {
  if (!object.contains(key)) throw InputError(fmt::format("'{}' is missing", key));
  return object[key];
}

Recording::Outcome outcome_of(const Json& time, double unit) {
  if (time.is_number()) return outcome_from(time.get<double>() * unit);
  const auto number = parse_number(text_of(time));
  return number ? outcome_from(*number * unit) : outcome_from(text_of(time));
}

Names keys_of(const Json& object) {
  Names keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

/// Each record has its values in `values_key`, or else beside its time.
template <typename ReadOutcome>
Recording gather(const Json& records, const Names& names, const char* values_key,
                 const ReadOutcome& read_outcome) {
  Recording::Builder builder(names);
  Names values(names.size());
  for (const auto& item : records.items()) {
    try {
      const Json& holder = values_key != nullptr ? field(item.value(), values_key) : item.value();
      for (size_t i = 0; i < names.size(); ++i) values[i] = text_of(field(holder, names[i]));
      builder.add(values, read_outcome(item.value()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("record {}: {}", item.key(), error.what()));
    }
  }
  return std::move(builder).finish();
}

Recording read_cache(const Json& root) {
  Names names;
  for (const Json& name : field(root, "tune_params_keys")) names.push_back(text_of(name));
  Recording recording = gather(root["cache"], names, nullptr, [](const Json& record) {
    return outcome_of(field(record, record.contains("__error__") ? "__error__" : "time"), 1);
  });
  recording.kernel = text_of(root.value("kernel_name", Json("")));
  Names sizes;
  for (const Json& size : root.value("problem_size", Json())) sizes.push_back(text_of(size));
  recording.size = join(sizes, "x");
  return recording;
}

double unit_of(const Json& name, double otherwise) {
  if (name.is_null() || text_of(name).empty()) return otherwise;
  const auto unit = milliseconds_in(text_of(name));
  if (!unit) throw InputError(fmt::format("unknown unit of time '{}'", text_of(name)));
  return *unit;
}

Recording::Outcome t4_outcome(const Json& record, double unit) {
  const std::string invalidity = lowercase(text_of(field(record, "invalidity")));
  if (invalidity != "correct") return outcome_from(invalidity);
  for (const Json& one : record.value("measurements", Json())) {
    if (lowercase(text_of(field(one, "name"))) != "time") continue;
    return outcome_of(field(one, "value"), unit_of(one.value("unit", Json()), unit));
  }
  const Json& runtimes = field(field(record, "times"), "runtimes");
  double sum = 0;
  for (const Json& time : runtimes) sum += time.get<double>();
  return outcome_from(sum * unit / static_cast<double>(std::max<size_t>(1, runtimes.size())));
}

Recording read_t4(const Json& root) {
  const Json& results = root["results"];
  if (!results.is_array() || results.empty()) throw InputError("it holds no configurations");
  const double unit = unit_of(root.value("metadata", Json::object()).value("timeunit", Json()), 1);
  return gather(results, keys_of(field(results[0], "configuration")), "configuration",
                [unit](const Json& record) { return t4_outcome(record, unit); });
}

Recording read_run(const Json& run) {
  Names names;
  for (const Json& one : field(field(run, "space"), "parameters")) {
    names.push_back(text_of(field(one, "name")));
  }
  Recording recording = gather(field(run, "trials"), names, "params", [](const Json& trial) {
    const Json& time = field(trial, "time_ms");
    return outcome_of(time.is_null() ? trial.value("status", Json()) : time, 1);
  });
  recording.kernel = run.value("op", "");
  recording.size = run.value("shape", "");
  return recording;
}

}  // namespace

std::vector<Recording> read_json_recordings(const std::string& text) {
  bool was_cut = false;
  const Json root = parse(text, was_cut);
  std::vector<Recording> recordings;
  try {
    if (root.contains("cache")) {
      recordings.push_back(read_cache(root));
    } else if (root.contains("results")) {
      recordings.push_back(read_t4(root));
    } else if (root.contains("ConfigurationSpace")) {
      throw InputError("it is a T1 space, which has no times; it goes with --space");
    }
    for (const Json& run : root.value("runs", Json())) recordings.push_back(read_run(run));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(std::string(message.substr(message.find(' ') + 1)));
  }
  if (recordings.empty()) {
    throw InputError("expected T4 results, a Kernel Tuner cache or a report of opgauge tune");
  }
  if (was_cut) {
    recordings[0].warnings.emplace_back("the cache was never closed; its whole records were read");
  }
  return recordings;
}

}  // namespace opgauge::tune
