#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

/// Like `split`, but not inside brackets: "a=(1,2),b=3" has two pieces.
std::vector<std::string> split_outside_brackets(std::string_view text, char separator);

/// The lines with their spacing, less any empty ones at the end.
std::vector<std::string> lines_of(std::string_view text);

std::string join(const std::vector<std::string>& items, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string join_with_and(const std::vector<std::string>& items);

/// The whole of `text` as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

/// The whole of `text` as a finite number.
std::optional<double> parse_number(std::string_view text);

/// The text with U+FFFD in place of each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// The text as one word for a shell, quoted if need be.
std::string shell_word(std::string_view text);

/// "512 B", "1.5 MiB".
std::string format_bytes(double bytes);

/// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& candidates);

/// "unknown KIND 'NAME'; did you mean ...?", with the choices.
std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& candidates);

/// The position of `name`, in any letter case. Throws InputError with `unknown_name`.
size_t position_of(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& candidates);

/// The enumerator at the position of `name` among `names`.
template <typename Enum, typename Names>
Enum enum_named(std::string_view kind, std::string_view name, const Names& names) {
  return static_cast<Enum>(position_of(kind, name, {names.begin(), names.end()}));
}

/// Each number of a list, as text.
template <typename Numbers>
std::vector<std::string> numerals_of(const Numbers& numbers) {
  std::vector<std::string> numerals;
  numerals.reserve(numbers.size());
  for (const auto number : numbers) numerals.push_back(std::to_string(number));
  return numerals;
}

/// The `name` of each row of a table.
template <typename Table>
std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace opgauge
