#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Finding the way through JSON that may be invalid, without parsing it.

namespace opgauge {

inline constexpr size_t kNotFound = std::string_view::npos;

/// The first position from `at` that is not white space, or the text's size.
size_t skip_space(std::string_view text, size_t at);

/// The length of the value that `text` starts with; kNotFound if it does not end there. It is 0
/// if another list item starts with `sibling_key` before it ends, so that it cannot be whole.
size_t value_length(std::string_view text, std::string_view sibling_key = {});

/// The last of what look like commas between two objects of a list.
size_t last_joint(std::string_view text);

/// Where the next object of a list starts, or the list ends, without relying on quotes.
size_t end_of_broken_item(std::string_view text);

/// Mends the texts in an object: bare backslashes and tabs, and bytes that are not UTF-8.
std::string mended_json(std::string_view json);

int64_t count_lines(std::string_view text);

}  // namespace opgauge
