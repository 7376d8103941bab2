#include "base/csv_row.h"

#include <algorithm>
#include <bit>

#include "base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace opgauge {
namespace {

constexpr size_t kStride = 64;
constexpr size_t kNowhere = std::string_view::npos;

/// A bit for each of the next 64 bytes.
struct Marks {
  uint64_t separators = 0;
  uint64_t stops = 0;  ///< Quotes and line ends.
};

Marks marks_of(std::string_view text, char separator) {
  Marks marks;
  size_t at = 0;
#ifdef __SSE2__
  for (; at + 16 <= std::min(text.size(), kStride); at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at));
    const auto equal = [bytes](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    const __m128i stops = _mm_or_si128(equal('"'), _mm_or_si128(equal('\n'), equal('\r')));
    marks.separators |= static_cast<uint64_t>(_mm_movemask_epi8(equal(separator))) << at;
    marks.stops |= static_cast<uint64_t>(_mm_movemask_epi8(stops)) << at;
  }
#endif
  for (; at < std::min(text.size(), kStride); ++at) {
    const char c = text[at];
    marks.separators |= static_cast<uint64_t>(c == separator) << at;
    marks.stops |= static_cast<uint64_t>(c == '"' || c == '\n' || c == '\r') << at;
  }
  return marks;
}

size_t closing_quote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != kNowhere && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

}  // namespace

std::string csv_field(std::string_view text, bool numeric) {
  std::string field(csv_room(text), '\0');
  field.resize(write_csv_field(text, numeric, field.data()) - field.data());
  return field;
}

char* write_csv_field(std::string_view text, bool numeric, char* out) {
  const bool is_quoted = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == ';' || c == '"' || c == '\r' || c == '\n'; });
  if (is_quoted) *out++ = '"';
  // A spreadsheet would run a cell that starts like a formula.
  const char first = numeric || text.empty() ? ' ' : text[0];
  if (first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' ||
      first == '\r')
    *out++ = '\'';
  for (const char c : text) {
    if (c == '"') *out++ = c;
    *out++ = c;
  }
  if (is_quoted) *out++ = '"';
  return out;
}

size_t RowSplitter::split(std::string_view text, bool is_all) {
  row_ = text.data();
  count_ = 0;
  lines_ = 1;
  has_open_quote_ = false;
  for (size_t at = 0; at < text.size();) {
    if (starts_.size() < count_ + kStride + 2) starts_.resize(2 * (count_ + kStride + 2));
    auto [separators, stops] = marks_of(text.substr(at), separator_);
    if (stops != 0) separators &= stops ^ (stops - 1);
    size_t count = count_;
    for (; separators != 0; separators &= separators - 1) {
      starts_[++count] = at + std::countr_zero(separators) + 1;
    }
    count_ = count;
    at += std::countr_zero(stops);
    if (stops == 0) continue;
    if (text[at] != '"') return finish(text, at, is_all);
    // Inside a cell, a quote is only a character.
    const bool opens = text.find_first_not_of(" \t", starts_[count_]) == at;
    at = opens ? after_quoted(text, at, is_all) : at + 1;
    if (at == kNowhere) return 0;
  }
  if (!is_all || text.empty()) return 0;
  return finish(text, text.size(), is_all);
}

size_t RowSplitter::after_quoted(std::string_view text, size_t quote, bool is_all) {
  constexpr size_t kLongestCell = 1 << 20;
  const size_t closing = closing_quote(text.substr(0, quote + kLongestCell), quote);
  const bool may_go_on = !is_all && text.size() <= quote + kLongestCell;
  if (may_go_on && (closing == kNowhere || closing + 1 == text.size())) return kNowhere;
  if (closing != kNowhere) {
    const std::string_view inside = text.substr(quote, closing - quote);
    if (inside.find('\n') == kNowhere) return closing + 1;
    const char next = closing + 1 < text.size() ? text[closing + 1] : '\n';
    if (next == separator_ || next == '\n' || next == '\r') {
      lines_ += std::ranges::count(inside, '\n');
      return closing + 1;
    }
  }
  has_open_quote_ = true;
  return std::min(text.size(), text.find_first_of("\r\n", quote));
}

size_t RowSplitter::finish(std::string_view text, size_t end, bool is_all) {
  if (end + 1 == text.size() && text[end] == '\r' && !is_all) return 0;
  starts_[++count_] = end + 1;
  return std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

std::string_view RowSplitter::cleaned(std::string_view value) const {
  value = trim(value);
  if (!value.starts_with('"')) return value;
  const size_t closing = std::min(value.size(), closing_quote(value, 0));
  if (closing + 1 == value.size() && value.find('"', 1) == closing) {
    return trim(value.substr(1, closing - 1));
  }
  unquoted_.clear();
  for (size_t i = 1; i < value.size(); ++i) {
    if (i != closing) unquoted_ += value[i];
    if (i < closing && value[i] == '"') ++i;
  }
  return trim(unquoted_);
}

std::vector<std::string> RowSplitter::texts() const {
  std::vector<std::string> cells;
  cells.reserve(count_);
  for (size_t cell = 0; cell < count_; ++cell) cells.emplace_back(text(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace opgauge
