#include "profile/readers/json_text.h"

#include <algorithm>

#include "base/text.h"

namespace opgauge {
namespace {

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

char before_space(std::string_view text, size_t at) {
  while (at > 0 && is_space(text[at - 1])) --at;
  return at > 0 ? text[at - 1] : '\0';
}

bool opens_object(std::string_view text, size_t at, std::string_view key) {
  return text.substr(at).starts_with('{') && text.substr(skip_space(text, at + 1)).starts_with(key);
}

bool is_joint(std::string_view text, size_t comma) {
  return before_space(text, comma) == '}' && opens_object(text, skip_space(text, comma + 1), "\"");
}

bool has_valid_escapes(std::string_view text) {
  for (size_t at = text.find('\\'); at != kNotFound; at = text.find('\\', at + 2)) {
    const std::string_view rest = text.substr(at + 1, 5);
    const bool is_code = rest.size() == 5 && rest[0] == 'u' &&
                         rest.find_first_not_of("0123456789abcdefABCDEF", 1) == kNotFound;
    if (!is_code && rest.find_first_of("\"\\/bfnrt") != 0) return false;
  }
  return true;
}

/// One impossible escape shows that the writer escaped nothing: "\nn\x.py" is all path.
void append_mended(std::string_view text, std::string& mended) {
  const bool keeps_escapes = has_valid_escapes(text);
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\t') {
      mended += "\\t";
    } else if (c == '\\' && !keeps_escapes && !text.substr(i).starts_with("\\\"")) {
      mended += "\\\\";
    } else {
      mended += c;
    }
  }
}

}  // namespace

size_t skip_space(std::string_view text, size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return std::min(at, text.size());
}

size_t value_length(std::string_view text, std::string_view sibling_key) {
  if (text.find_first_of("{[\"") != 0) return text.find_first_of(",}]");
  int64_t depth = 0;
  bool is_in_text = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '{' && at > 0 && !sibling_key.empty() && opens_object(text, at, sibling_key) &&
        before_space(text, at) == ',') {
      return 0;
    }
    if (c == '"') {
      is_in_text = !is_in_text;
    } else if (is_in_text) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
    if (depth == 0 && !is_in_text) return at + 1;
  }
  return kNotFound;
}

size_t end_of_broken_item(std::string_view text) {
  for (size_t at = text.find('}'); at != kNotFound; at = text.find('}', at + 1)) {
    const size_t next = skip_space(text, at + 1);
    if (text.substr(next).starts_with(',') && is_joint(text, next)) return next;
    if (!text.substr(next).starts_with(']')) continue;
    // After the list comes another member, or the end of the document.
    const size_t after = skip_space(text, next + 1);
    const std::string_view rest = text.substr(skip_space(text, after + 1));
    if (rest.empty() || (text[after] == ',' && rest.starts_with('"'))) return next;
  }
  return kNotFound;
}

size_t last_joint(std::string_view text) {
  size_t at = text.rfind(',');
  while (at != kNotFound && !is_joint(text, at)) at = at > 0 ? text.rfind(',', at - 1) : kNotFound;
  return at;
}

std::string mended_json(std::string_view json) {
  const std::string valid = valid_utf8(json);
  std::string mended;
  std::string_view rest = valid;
  for (size_t open = 0; (open = rest.find('"')) != kNotFound;) {
    const size_t length = value_length(rest.substr(open));
    if (length == kNotFound) break;
    mended += rest.substr(0, open + 1);
    append_mended(rest.substr(open + 1, length - 2), mended);
    mended += '"';
    rest.remove_prefix(open + length);
  }
  return mended.append(rest);
}

int64_t count_lines(std::string_view text) {
  // Counting in bytes lets the compiler use whole vectors.
  constexpr size_t kRun = 240;
  int64_t lines = 0;
  for (; text.size() >= kRun; text.remove_prefix(kRun)) {
    uint8_t count = 0;
    for (size_t i = 0; i < kRun; ++i) count += text[i] == '\n' ? 1 : 0;
    lines += count;
  }
  return lines + std::ranges::count(text, '\n');
}

}  // namespace opgauge
