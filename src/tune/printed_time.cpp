#include "tune/printed_time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "tune/recording.h"

namespace opgauge::tune {
namespace {

/// With its commas, so that "1,5 ms" is not taken for 5.
constexpr const char* kAnyNumber = "(-?[0-9.][0-9.,]*([eE][-+]?[0-9]+)?)";

bool is_letter(unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; }

std::optional<double> unit_after(std::string_view rest) {
  rest = trim(rest);
  const auto word = std::string_view(rest.begin(), std::ranges::find_if_not(rest, is_letter));
  return milliseconds_in(word);
}

/// Of "time:", "kernel_time_us =", "Time (ms)" or "\"time_ms\":".
std::optional<double> unit_before(std::string_view text) {
  const std::string label = lowercase(text.substr(0, text.find_last_not_of(" \t:=\"')]") + 1));
  const size_t word = label.rfind("time");
  if (word == std::string::npos) return std::nullopt;
  const size_t unit = label.find_first_not_of("_ ([", word + 4);
  if (unit == std::string::npos) return 1;
  return unit > word + 4 ? milliseconds_in(label.substr(unit)) : std::nullopt;
}

}  // namespace

TimeFinder::TimeFinder(const std::string& pattern) : is_given_(!pattern.empty()) {
  auto compiled = std::make_unique<regex_t>();
  if (const int error =
          regcomp(compiled.get(), is_given_ ? pattern.c_str() : kAnyNumber, REG_EXTENDED)) {
    std::array<char, 128> cause{};
    regerror(error, compiled.get(), cause.data(), cause.size());
    throw InputError(fmt::format("--time-pattern '{}': {}", pattern, cause.data()));
  }
  pattern_.reset(compiled.release(), [](regex_t* owned) {
    regfree(owned);
    delete owned;
  });
  if (pattern_->re_nsub == 0) {
    throw InputError(fmt::format("--time-pattern '{}': put the number in ( and )", pattern));
  }
}

std::vector<TimeFinder::Found> TimeFinder::find(const std::string& output) const {
  constexpr size_t kLongestLine = 4096;
  std::vector<Found> found;
  const std::vector<std::string> lines = lines_of(output);
  for (const std::string& line : lines) {
    std::array<regmatch_t, 2> match{};
    for (size_t at = 0;
         line.size() <= kLongestLine && at < line.size() &&
         regexec(pattern_.get(), &line[at], 2, match.data(), at > 0 ? REG_NOTBOL : 0) == 0 &&
         match[1].rm_eo > 0;
         at += match[0].rm_eo) {
      const std::string_view before = std::string_view(line).substr(0, at + match[1].rm_so);
      const std::string_view rest = std::string_view(line).substr(at + match[1].rm_eo);
      std::string number = line.substr(before.size(), match[1].rm_eo - match[1].rm_so);
      number.erase(number.find_last_not_of(".,") + 1);
      auto unit = unit_after(rest);
      if (!unit) unit = unit_before(before);
      const bool is_in_word = !before.empty() && is_letter(before.back());
      if (number.empty() || (!is_given_ && (!unit || is_in_word))) continue;
      found.push_back({parse_number(number).value_or(0) * unit.value_or(1), line});
    }
  }
  if (found.empty() && !is_given_ && !lines.empty()) {
    if (const auto number = parse_number(trim(lines.back())))
      found.push_back({*number, lines.back()});
  }
  return found;
}

}  // namespace opgauge::tune
